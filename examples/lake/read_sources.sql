SELECT source, target, key FROM config.lake_sources ORDER BY source
