//! S3 and Azure. Files come and go by a local path.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::path::Path;
use object_store::*;
use serde_json::{Value, json};

use crate::{Outcome, text};

/// Each request has a time limit, so a file goes in parts.
const PART_BYTES: u64 = 8 << 20;

fn connect(settings: &Value) -> Outcome<Arc<dyn ObjectStore>> {
    let retry = RetryConfig { max_retries: 6, retry_timeout: Duration::from_secs(90), ..Default::default() };
    let options = settings["options"].as_object().ok_or("no options")?;
    macro_rules! build {
        ($builder:ty) => {{
            let mut builder = <$builder>::new().with_url(text(settings, "url")?).with_retry(retry);
            for (name, value) in options {
                builder = builder.with_config(name.parse()?, value.as_str().unwrap_or_default());
            }
            Arc::new(builder.build()?)
        }};
    }
    Ok(if text(settings, "url")?.starts_with("s3") { build!(AmazonS3Builder) } else { build!(MicrosoftAzureBuilder) })
}

/// A client keeps its connections and tokens.
fn client(settings: &Value) -> Outcome<Arc<dyn ObjectStore>> {
    static KEPT: Mutex<BTreeMap<String, Arc<dyn ObjectStore>>> = Mutex::new(BTreeMap::new());
    let mut kept = KEPT.lock().map_err(|_| "no client")?;
    if kept.len() > 64 {
        kept.clear();
    }
    let key = settings.to_string();
    if !kept.contains_key(&key) {
        kept.insert(key.clone(), connect(settings)?);
    }
    Ok(kept[&key].clone())
}

/// In whole seconds, since only listings know the time better.
fn entry_of(meta: &ObjectMeta) -> Value {
    json!({"path": meta.location.as_ref(), "size": meta.size, "time": meta.last_modified.timestamp() * 1000})
}

pub async fn answer(settings: &Value, request: &Value) -> Outcome {
    let (store, path) = (client(settings)?, Path::parse(text(request, "path")?)?);
    match text(request, "verb")? {
        "find" => Ok(entry_of(&store.head(&path).await?)),
        "list" => {
            let found = store.list_with_delimiter(Some(&path)).await?;
            let folders = found.common_prefixes.iter().map(|path| json!({"path": path.as_ref()}));
            Ok(folders.chain(found.objects.iter().map(entry_of)).collect())
        }
        "walk" => {
            let files = match request["after"].as_str() {
                Some(after) => store.list_with_offset(Some(&path), &Path::parse(after)?),
                None => store.list(Some(&path)),
            };
            let files = files.take(crate::number(request, "most")?.try_into()?);
            Ok(files.map_ok(|meta| entry_of(&meta)).try_collect::<Vec<_>>().await?.into())
        }
        "download" => download(&*store, &path, request).await,
        "upload" => upload(&*store, &path, request).await,
        "remove" => Ok(store.delete(&path).await?.into()),
        verb => Err(format!("no verb {verb}").into()),
    }
}

async fn download(store: &dyn ObjectStore, path: &Path, request: &Value) -> Outcome {
    let mut file = File::options().write(true).open(text(request, "file")?)?;
    let meta = store.head(path).await?;
    let end = meta.size.min(crate::number(request, "most")?);
    for start in (0..end).step_by(PART_BYTES as usize) {
        let range = Some((start..end.min(start + PART_BYTES)).into());
        let options = GetOptions { range, if_match: meta.e_tag.clone(), ..Default::default() };
        file.write_all(&store.get_opts(path, options).await?.bytes().await?)?;
    }
    Ok(entry_of(&meta))
}

async fn upload(store: &dyn ObjectStore, path: &Path, request: &Value) -> Outcome {
    let file = File::open(text(request, "file")?)?;
    let size = file.metadata()?.len();
    let read = |most: u64| -> Outcome<PutPayload> {
        let mut bytes = Vec::new();
        (&file).take(most).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    };
    // Only a single request can be made to fail if the file is there.
    let mode = if request["overwrite"] == true { PutMode::Overwrite } else { PutMode::Create };
    if size <= PART_BYTES || mode == PutMode::Create {
        store.put_opts(path, read(size)?, mode.into()).await?;
        return Ok(Value::Null);
    }
    let part_bytes = PART_BYTES.max(size / 9_000); // S3 takes 10,000 parts.
    let mut parts = store.put_multipart(path).await?;
    for _ in 0..size.div_ceil(part_bytes) {
        if let Err(error) = parts.put_part(read(part_bytes)?).await {
            parts.abort().await.ok();
            return Err(error.into());
        }
    }
    parts.complete().await?;
    Ok(Value::Null)
}
