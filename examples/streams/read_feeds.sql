SELECT name, format, key, hints FROM config.feeds ORDER BY name
