SELECT market, currency FROM config.markets WHERE active ORDER BY market
