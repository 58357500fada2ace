//! A table's folder, as the caller serves it. So the log is confined and synced like any other file.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::{Arc, RwLock};

use async_trait::async_trait;
use futures::stream::{self, BoxStream, StreamExt};
use object_store::path::Path;
use object_store::*;
use serde_json::{Value, json};

/// Gives 0, 1 if there is no such file, 2 if there is one already, or 3.
pub type Serve = unsafe extern "C" fn(
    files: *mut c_void,
    request: *const c_char,
    bytes: *const u8,
    size: usize,
    sink: crate::Sink,
    target: *mut c_void,
) -> c_int;

/// Tasks that read ahead may outlive the call, so it holds nothing once that has ended.
#[derive(Clone, Debug)]
pub struct Folder(Arc<RwLock<Option<(Serve, usize)>>>);

unsafe extern "C" fn collect(target: *mut c_void, bytes: *const u8, size: usize) {
    unsafe { (*target.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes, size)) }
}

fn failure(source: impl Into<crate::Failure>) -> Error {
    Error::Generic { store: "folder", source: source.into() }
}

fn meta_of(location: Path, entry: &Value) -> ObjectMeta {
    let time = chrono::DateTime::from_timestamp_millis(entry["time"].as_i64().unwrap_or(0));
    let size = entry["size"].as_u64().unwrap_or(0);
    ObjectMeta { location, last_modified: time.unwrap_or_default(), size, e_tag: None, version: None }
}

impl Folder {
    pub fn new(serve: Serve, files: *mut c_void) -> Self {
        Self(Arc::new(RwLock::new(Some((serve, files as usize)))))
    }

    pub fn close(&self) {
        *self.0.write().unwrap_or_else(|poisoned| poisoned.into_inner()) = None;
    }

    fn call(&self, path: &Path, mut request: Value, bytes: &[u8]) -> Result<Vec<u8>> {
        let open = self.0.read().map_err(|_| failure("closed"))?;
        let (serve, files) = open.ok_or_else(|| failure("closed"))?;
        request["path"] = path.as_ref().into();
        let request = CString::new(request.to_string()).map_err(failure)?;
        let mut reply = Vec::new();
        let target = (&raw mut reply).cast();
        let status = unsafe { serve(files as _, request.as_ptr(), bytes.as_ptr(), bytes.len(), collect, target) };
        match status {
            0 => Ok(reply),
            1 => Err(Error::NotFound { path: path.to_string(), source: "no such file".into() }),
            2 => Err(Error::AlreadyExists { path: path.to_string(), source: "it is there".into() }),
            _ => Err(failure("the caller knows why")),
        }
    }

    fn ask(&self, path: &Path, request: Value) -> Result<Value> {
        serde_json::from_slice(&self.call(path, request, &[])?).map_err(failure)
    }

    fn write(&self, path: &Path, bytes: &[u8], overwrite: bool) -> Result<PutResult> {
        self.call(path, json!({"verb": "write", "overwrite": overwrite}), bytes)?;
        Ok(PutResult { e_tag: None, version: None })
    }

    /// The log has nothing below its own folder that is found by listing.
    fn files_in(&self, folder: Option<&Path>, after: &str) -> Result<Vec<ObjectMeta>> {
        let folder = folder.cloned().unwrap_or_default();
        let entries = self.ask(&folder, json!({"verb": "list", "after": after}))?;
        let named = |entry: &Value| {
            let location = Path::parse(format!("{folder}/{}", entry["name"].as_str()?)).ok()?;
            Some(meta_of(location, entry))
        };
        Ok(entries.as_array().into_iter().flatten().filter_map(named).collect())
    }
}

fn streamed(files: Result<Vec<ObjectMeta>>) -> BoxStream<'static, Result<ObjectMeta>> {
    match files {
        Ok(files) => stream::iter(files).map(Ok).boxed(),
        Err(error) => stream::iter([Err(error)]).boxed(),
    }
}

impl std::fmt::Display for Folder {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("the table's folder")
    }
}

#[async_trait]
impl ObjectStore for Folder {
    async fn put_opts(&self, path: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        self.write(path, &payload.as_ref().concat(), options.mode == PutMode::Overwrite)
    }

    async fn put_multipart_opts(&self, path: &Path, _: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>> {
        Ok(Box::new(Parts { folder: self.clone(), path: path.clone(), bytes: Vec::new() }))
    }

    async fn get_opts(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        let meta = meta_of(path.clone(), &self.ask(path, json!({"verb": "find"}))?);
        let range = options.range.map_or(Ok(0..meta.size), |range| range.as_range(meta.size)).map_err(failure)?;
        let request = json!({"verb": "read", "start": range.start, "end": range.end});
        let bytes = if options.head { Vec::new() } else { self.call(path, request, &[])? };
        let payload = GetResultPayload::Stream(stream::iter([Ok(bytes.into())]).boxed());
        Ok(GetResult { payload, meta, range, attributes: Attributes::new() })
    }

    fn delete_stream(&self, paths: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        let folder = self.clone();
        let remove = move |path: Path| folder.call(&path, json!({"verb": "remove"}), &[]).map(|_| path);
        paths.map(move |path| path.and_then(&remove)).boxed()
    }

    fn list(&self, folder: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        streamed(self.files_in(folder, ""))
    }

    fn list_with_offset(&self, folder: Option<&Path>, offset: &Path) -> BoxStream<'static, Result<ObjectMeta>> {
        let is_inside = folder.is_some_and(|folder| folder != offset);
        streamed(self.files_in(folder, offset.filename().filter(|_| is_inside).unwrap_or("")))
    }

    async fn list_with_delimiter(&self, folder: Option<&Path>) -> Result<ListResult> {
        Ok(ListResult { common_prefixes: Vec::new(), objects: self.files_in(folder, "")? })
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        Err(failure("a log is never copied"))
    }
}

#[derive(Debug)]
struct Parts {
    folder: Folder,
    path: Path,
    bytes: Vec<u8>,
}

#[async_trait]
impl MultipartUpload for Parts {
    fn put_part(&mut self, part: PutPayload) -> UploadPart {
        self.bytes.extend(part.as_ref().concat());
        Box::pin(async { Ok(()) })
    }

    async fn complete(&mut self) -> Result<PutResult> {
        self.folder.write(&self.path, &self.bytes, true)
    }

    async fn abort(&mut self) -> Result<()> {
        Ok(())
    }
}
