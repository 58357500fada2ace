//! Delta's log: replaying it, adding to it, and its checkpoints and deletion vectors.

use std::sync::Arc;

use delta_kernel::actions::deletion_vector::DeletionVectorDescriptor;
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::{Engine, Snapshot, SnapshotRef};
use deltalake_core::arrow::json::{WriterBuilder, writer::JsonArray};
use deltalake_core::checkpoints::cleanup_expired_logs_for;
use deltalake_core::kernel::Action;
use deltalake_core::kernel::transaction::TransactionError;
use deltalake_core::logstore::{CommitOrBytes, LogStoreRef, StorageConfig, default_logstore, get_actions};
use serde_json::{Value, json};
use url::Url;

use crate::folder::Folder;
use crate::{Outcome, RUNTIME, number, text};

struct Log {
    root: Url,
    store: LogStoreRef,
    engine: Arc<dyn Engine>,
    version: u64,
}

pub fn answer(folder: Folder, request: &Value) -> Outcome {
    let (root, folder) = (Url::parse("memory:///")?, Arc::new(folder));
    let store = default_logstore(folder.clone(), folder, &root, &StorageConfig::default());
    let log = Log { root, engine: store.engine(None), store, version: number(request, "version")? };
    match text(request, "verb")? {
        "definition" => log.definition(),
        "files" => log.files(),
        "actions" => log.actions(),
        "transaction" => Ok(log.snapshot()?.get_app_id_version(text(request, "application")?, &*log.engine)?.into()),
        "deleted_rows" => Ok(vector(request)?.row_indexes(log.engine.storage_handler(), &log.root)?.into()),
        "vector_path" => Ok(vector(request)?.absolute_path(&log.root)?.map(|url| url.path().to_owned()).into()),
        "commit" => log.commit(request["actions"].as_array().ok_or("no actions")?),
        "checkpoint" => log.checkpoint(request["expired_before"].as_i64()),
        verb => Err(format!("no verb {verb}").into()),
    }
}

fn vector(request: &Value) -> Outcome<DeletionVectorDescriptor> {
    let given = &request["vector"];
    Ok(DeletionVectorDescriptor {
        storage_type: text(given, "storageType")?.parse()?,
        path_or_inline_dv: text(given, "pathOrInlineDv")?.to_owned(),
        offset: given["offset"].as_i64().map(i32::try_from).transpose()?,
        size_in_bytes: number(given, "sizeInBytes")?.try_into()?,
        cardinality: number(given, "cardinality")?.try_into()?,
    })
}

/// Readers match a removal to its file by the path's spelling, which delta-rs would change.
fn commit_line(given: &Value) -> Outcome<String> {
    let mut action = serde_json::to_value(serde_json::from_value::<Action>(given.clone())?)?;
    if let Some(path) = given.pointer("/remove/path") {
        action["remove"]["path"] = path.clone();
    }
    Ok(format!("{action}\n"))
}

impl Log {
    fn snapshot(&self) -> Outcome<SnapshotRef> {
        Ok(Snapshot::builder_for(self.root.clone()).at_version(self.version).build(&*self.engine)?)
    }

    fn definition(&self) -> Outcome {
        let snapshot = self.snapshot()?;
        let table = snapshot.table_configuration();
        Ok(json!({"metadata": table.metadata(), "protocol": table.protocol()}))
    }

    fn files(&self) -> Outcome {
        let mut rows = WriterBuilder::new().with_explicit_nulls(true).build::<_, JsonArray>(Vec::new());
        // The kernel would parse the partitions' values, and fails on those from before a type was widened.
        let snapshot = self.snapshot()?;
        let (schema, partitions) = (snapshot.schema(), snapshot.table_configuration().metadata().partition_columns());
        let stored: Vec<_> =
            schema.fields().map(|field| field.name()).filter(|name| !partitions.contains(name)).collect();
        let scan = snapshot.clone().scan_builder().with_schema(schema.project(&stored)?).build()?;
        for part in scan.scan_metadata(&*self.engine)? {
            let files = ArrowEngineData::try_from_engine_data(part?.scan_files.apply_selection_vector()?)?;
            rows.write(files.record_batch())?;
        }
        rows.finish()?;
        Ok(serde_json::from_slice(&rows.into_inner())?)
    }

    fn actions(&self) -> Outcome {
        let bytes = RUNTIME.block_on(self.store.read_commit_entry(self.version))?;
        Ok(serde_json::to_value(bytes.map(|bytes| get_actions(self.version, &bytes)).transpose()?)?)
    }

    /// False if the version is taken.
    fn commit(&self, actions: &[Value]) -> Outcome {
        let entry = CommitOrBytes::LogBytes(actions.iter().map(commit_line).collect::<Outcome<String>>()?.into());
        match RUNTIME.block_on(self.store.write_commit_entry(self.version, entry, Default::default())) {
            Err(TransactionError::VersionAlreadyExists(_)) => Ok(false.into()),
            outcome => Ok(outcome.map(|()| true)?.into()),
        }
    }

    fn checkpoint(&self, expired_before: Option<i64>) -> Outcome {
        self.snapshot()?.checkpoint(&*self.engine, None)?;
        if let Some(time) = expired_before {
            RUNTIME.block_on(cleanup_expired_logs_for(self.version, &*self.store, time, None))?;
        }
        Ok(Value::Null)
    }
}
