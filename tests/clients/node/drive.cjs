// Uses the driver as an application would, and prints what it saw as JSON.
const { DBSQLClient, DBSQLLogger } = require("@databricks/sql");

const given = JSON.parse(process.argv[2]);

async function rowsOf(started) {
  const operation = await started;
  try {
    return await operation.fetchAll();
  } finally {
    await operation.close();
  }
}

async function main() {
  const client = new DBSQLClient({ logger: new DBSQLLogger({ level: "error" }) });
  await client.connect({ host: "localhost", ...given.connection, telemetryEnabled: false });
  const session = await client.openSession({ initialCatalog: "shop", initialSchema: "sales" });
  const run = (text, options) => rowsOf(session.executeStatement(text, options));
  const names = { catalogName: "shop", schemaName: "sales" };
  const seen = {};

  seen.types = (await run(given.everyType))[0];
  seen.named = await run("SELECT name, :flag flag FROM markets WHERE id = :id", { namedParameters: { id: 2, flag: true } });
  seen.ordinal = await run("SELECT ? a, ? b, ? c", { ordinalParameters: ["it's ?", 1.5, null] });
  seen.together = await Promise.all([1, 2, 3].map(async (n) => (await run(`SELECT ${n} n`))[0].n));
  seen.error = await run("FROM absent").catch((error) => [error.errorCode, error.response.sqlState]);

  const many = await session.executeStatement(given.manyRows);
  seen.many = { rows: 0, pages: 0, inOrder: true };
  for await (const page of many.iterateChunks({ maxRows: 50000 })) {
    seen.many.pages += 1;
    for (const row of page) seen.many.inOrder &&= row.id === seen.many.rows++;
  }
  await many.close();

  const endless = await session.executeStatement(given.endless);
  await endless.cancel();
  seen.afterCancel = await run("SELECT 1 one");

  seen.catalogs = (await rowsOf(session.getCatalogs())).map((row) => row.TABLE_CAT);
  seen.tables = (await rowsOf(session.getTables(names))).map((row) => [row.TABLE_NAME, row.TABLE_TYPE]);
  seen.tableTypes = (await rowsOf(session.getTableTypes())).map((row) => row.TABLE_TYPE);
  seen.typeInfo = (await rowsOf(session.getTypeInfo())).find((row) => row.TYPE_NAME === "DECIMAL");
  seen.functions = await rowsOf(session.getFunctions({ ...names, functionName: "double%" }));
  seen.keys = await rowsOf(session.getPrimaryKeys({ ...names, tableName: "markets" }));
  seen.references = await rowsOf(
    session.getCrossReference({
      ...{ parentCatalogName: "shop", parentSchemaName: "sales", parentTableName: "markets" },
      ...{ foreignCatalogName: "shop", foreignSchemaName: "sales", foreignTableName: "order_lines" },
    }),
  );
  seen.product = (await session.getInfo(17)).getValue();
  await session.close();
  await client.close();
  console.log(JSON.stringify(seen));
}

main();
