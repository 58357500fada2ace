SELECT transaction_id, market, currency_code, amount, sold_on
FROM sales.transactions
WHERE market = :market AND currency_code = :currency
ORDER BY transaction_id
