SELECT property_type, min_price FROM config.segments ORDER BY property_type
