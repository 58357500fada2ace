//! A C interface to two libraries that have none: delta-rs for Delta's log, and object_store for S3 and Azure.
//! src/base/lake.h is its other end.

mod delta;
mod folder;
mod stores;

use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Outcome<T = Value> = Result<T, Failure>;

/// Hands bytes to the other side, which copies them.
type Sink = unsafe extern "C" fn(target: *mut c_void, bytes: *const u8, size: usize);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(new_runtime);

fn new_runtime() -> Runtime {
    std::panic::set_hook(Box::new(|_| {})); // The caller reports it.
    let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build();
    runtime.expect("no thread can be started")
}

/// A log in a store comes back here from the first runtime's threads, which cannot run anything while they wait.
fn ask_store(request: Value) -> Outcome {
    static STORES: LazyLock<Runtime> = LazyLock::new(new_runtime);
    let (sender, receiver) = std::sync::mpsc::channel();
    STORES.spawn(async move { sender.send(stores::answer(&request["store"], &request).await) });
    receiver.recv()?
}

fn text<'a>(request: &'a Value, name: &str) -> Outcome<&'a str> {
    Ok(request[name].as_str().ok_or(format!("no {name}"))?)
}

fn number(request: &Value, name: &str) -> Outcome<u64> {
    Ok(request[name].as_u64().ok_or(format!("no {name}"))?)
}

fn describe(failure: &Failure) -> Value {
    use object_store::Error::*;
    let kind = match failure.downcast_ref() {
        Some(NotFound { .. }) => "missing",
        Some(AlreadyExists { .. }) => "exists",
        Some(PermissionDenied { .. } | Unauthenticated { .. }) => "denied",
        _ => "other",
    };
    json!({"kind": kind, "error": failure.to_string()})
}

/// Answers one request, as JSON with `ok` or `error`.
///
/// # Safety
/// `request` ends with a NUL. `serve` takes `files` from any thread until this returns, and `sink` takes `target`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowcall_lake(
    request: *const c_char,
    serve: folder::Serve,
    files: *mut c_void,
    sink: Sink,
    target: *mut c_void,
) {
    let request = unsafe { CStr::from_ptr(request) }.to_bytes();
    let folder = folder::Folder::new(serve, files);
    let answer = || -> Outcome {
        let request: Value = serde_json::from_slice(request)?;
        if request.get("store").is_some() {
            return ask_store(request);
        }
        let _inside = RUNTIME.enter();
        delta::answer(folder.clone(), &request)
    };
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(answer)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        Err(cause.unwrap_or("the library gave up").into())
    });
    folder.close();
    let reply = outcome.map_or_else(|failure| describe(&failure), |value| json!({"ok": value})).to_string();
    unsafe { sink(target, reply.as_ptr(), reply.len()) }
}
