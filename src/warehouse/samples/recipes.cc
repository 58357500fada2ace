#include "warehouse/samples/recipes.h"

#include "base/text.h"
#include "warehouse/samples/listings.h"

namespace rowcall::warehouse {
namespace {

std::string schema_of(const SystemTable& table) {
  std::vector<std::string> columns;
  columns.reserve(table.columns.size());
  for (const Column& column : table.columns) columns.push_back(column.name + " " + column.type);
  return join(columns, ", ");
}

}  // namespace

// A draw is a whole number below the bound that depends only on the key and the topic, so that the rows are the same on
// every machine and in any order of work.
const char* const sample_macros = R"(
    CREATE TEMPORARY MACRO draw(id, topic, bound) AS (md5_number_lower(topic || id) % bound::UBIGINT)::INT;
    CREATE TEMPORARY MACRO pick(id, topic, choices) AS choices[1 + draw(id, topic, len(choices))];
    CREATE TEMPORARY MACRO moment(id, day) AS day + to_seconds(draw(id, 'second', 86400));
    CREATE TEMPORARY MACRO phone(id) AS printf('+1-202-555-01%02d', id % 100))";

// The bounds 18163 and 19384 are the numbers of properties and hosts in listings.cc.
const std::vector<Recipe>& sample_recipes() {
  static const std::vector<Recipe> recipes{
      {"properties", schema_of(sample_properties())},
      {"countries", "country STRING, country_code STRING, continent STRING", "", R"(VALUES
          ('Australia', 'AU', 'Oceania'), ('Austria', 'AT', 'Europe'), ('Belgium', 'BE', 'Europe'),
          ('Canada', 'CA', 'North America'), ('Czechia', 'CZ', 'Europe'), ('Egypt', 'EG', 'Africa'),
          ('France', 'FR', 'Europe'), ('Germany', 'DE', 'Europe'), ('Greece', 'GR', 'Europe'), ('India', 'IN', 'Asia'),
          ('Indonesia', 'ID', 'Asia'), ('Italy', 'IT', 'Europe'), ('Japan', 'JP', 'Asia'),
          ('Mexico', 'MX', 'North America'), ('Netherlands', 'NL', 'Europe'), ('New Zealand', 'NZ', 'Oceania'),
          ('Peru', 'PE', 'South America'), ('Portugal', 'PT', 'Europe'), ('Singapore', 'SG', 'Asia'),
          ('South Korea', 'KR', 'Asia'), ('Spain', 'ES', 'Europe'), ('Switzerland', 'CH', 'Europe'),
          ('Thailand', 'TH', 'Asia'), ('United Kingdom', 'GB', 'Europe'), ('United States', 'US', 'North America'))"},
      // The codes are in the order of the destinations in listings.cc.
      {"destinations",
       "destination_id BIGINT, destination STRING, country STRING, state_or_province STRING, "
       "state_or_province_code STRING, description STRING",
       "properties countries", R"(
          SELECT destination_id, place, country, 'Region ' || destination_id, 'R' || destination_id,
            'Made-up listings in ' || place || '.'
          FROM (SELECT DISTINCT destination_id, split_part(title, ' in ', 2) AS place FROM properties)
          JOIN countries ON country_code = string_split(
            'NL DE US PT GB ES AU FR KR SG JP CA PT ID MX GR AU ES US FR TH IT IN GR BE PE GB ES JP EG CZ IT ' ||
            'US CA FR IT AT JP NZ CH CA CH', ' ')[destination_id]
          ORDER BY 1)"},
      {"users",
       "user_id BIGINT, email STRING, name STRING, country STRING, user_type STRING, created_at TIMESTAMP, "
       "is_business BOOLEAN, company_name STRING",
       "countries", R"(
          SELECT n, 'guest' || n || '@example.com', 'Guest ' || n, pick(n, 'home', places),
            if(is_business, 'business', 'individual'), moment(n, DATE '2020-01-01' + draw(n, 'signup', 730)),
            is_business, if(is_business, 'Company ' || (1 + draw(n, 'company', 500)), NULL)
          FROM (SELECT range AS n, draw(range, 'business', 5) = 0 AS is_business FROM range(1, 50001)),
            (SELECT list(country ORDER BY country) AS places FROM countries)
          ORDER BY 1)"},
      {"hosts",
       "host_id BIGINT, name STRING, email STRING, phone STRING, is_verified BOOLEAN, is_active BOOLEAN, rating FLOAT, "
       "country STRING, joined_at DATE",
       "countries", R"(
          SELECT n, 'Host ' || n, 'host' || n || '@example.com', phone(n), draw(n, 'verified', 10) < 8,
            draw(n, 'active', 10) < 9, (30 + draw(n, 'host rating', 21)) * 0.1, pick(n, 'base', places),
            DATE '2019-01-01' + draw(n, 'joined', 1095)
          FROM range(1, 19385) AS numbers(n), (SELECT list(country ORDER BY country) AS places FROM countries)
          ORDER BY 1)"},
      {"employees",
       "employee_id BIGINT, host_id BIGINT, name STRING, role STRING, email STRING, phone STRING, country STRING, "
       "joined_at DATE, end_service_date DATE, is_currently_employed BOOLEAN",
       "hosts", R"(
          SELECT n, host_id, 'Employee ' || n, pick(n, 'role', ['cleaner', 'chef', 'gardener', 'concierge']),
            'employee' || n || '@example.com', phone(n), country, joined_at + draw(n, 'hired', 365) AS hired,
            if(draw(n, 'left', 4) = 0, hired + 30 + draw(n, 'stay', 700), NULL) AS ended, ended IS NULL
          FROM range(1, 20001) AS numbers(n) JOIN hosts ON host_id = 1 + draw(n, 'employer', 19384)
          ORDER BY 1)"},
      {"amenities", "amenity_id BIGINT, name STRING, category STRING, icon STRING", "", R"(
          SELECT n, ['Wi-Fi', 'Kitchen', 'Heating', 'Washer', 'Air conditioning', 'Pool', 'Hot tub', 'Sauna', 'Gym',
              'Fireplace', 'Garden', 'Balcony', 'Barbecue', 'Parking', 'Bicycles', 'Smoke alarm', 'First aid kit',
              'Fire extinguisher', 'Safe', 'Outdoor lights'][n] AS label,
            ['Basic', 'Luxury', 'Outdoor', 'Safety'][(n + 4) // 5], replace(lower(label), ' ', '_') || '.png'
          FROM range(1, 21) AS numbers(n))"},
      {"property_amenities", "property_id BIGINT, amenity_id BIGINT", "properties amenities", R"(
          SELECT property_id, amenity_id FROM properties, amenities
          WHERE amenity_id = 1 OR draw(property_id * 100 + amenity_id, 'offers', 4) = 0
          ORDER BY ALL)"},
      {"property_images",
       "image_id BIGINT, property_id BIGINT, url STRING, sequence INT, is_primary BOOLEAN, uploaded_at DATE",
       "properties", R"(
          SELECT row_number() OVER (ORDER BY property_id, n), property_id,
            'https://example.com/images/' || property_id || '/' || n || '.jpg', n, n = 1, created_at
          FROM properties, range(1, 6) AS numbers(n) WHERE n <= 1 + draw(property_id, 'images', 5)
          ORDER BY 1)"},
      {"bookings",
       "booking_id BIGINT, user_id BIGINT, property_id BIGINT, check_in DATE, check_out DATE, guests_count INT, "
       "total_amount FLOAT, status STRING, created_at TIMESTAMP, updated_at TIMESTAMP",
       "properties", R"(
          SELECT n, 1 + draw(n, 'guest', 50000), property_id, arrival, arrival + nights,
            1 + draw(n, 'party', max_guests), base_price::DECIMAL(8, 2) * nights,
            pick(n, 'state', ['pending', 'confirmed', 'confirmed', 'completed', 'completed', 'cancelled']),
            moment(n, booked), moment(n, booked + 1)
          FROM (
            SELECT *, created_at + draw(n, 'booked', DATE '2025-07-01' - created_at) AS booked,
              booked + 2 + draw(n, 'notice', 90) AS arrival, 1 + draw(n, 'nights', 10) AS nights
            FROM range(1, 50001) AS numbers(n) JOIN properties ON property_id = 1 + draw(n, 'stays at', 18163))
          ORDER BY 1)"},
      // Each booking that is no longer pending has two, and the later one agrees with it.
      {"booking_updates",
       "booking_id BIGINT, booking_update_id BIGINT, check_in DATE, check_out DATE, created_at TIMESTAMP, "
       "guests_count INT, property_id BIGINT, status STRING, total_amount FLOAT, updated_at TIMESTAMP, user_id BIGINT",
       "bookings", R"(
          SELECT booking_id, row_number() OVER (ORDER BY booking_id, n), check_in, check_out, created_at, guests_count,
            property_id, if(n = 0, 'pending', status), total_amount, if(n = 0, created_at, updated_at), user_id
          FROM bookings, range(2) AS numbers(n) WHERE status <> 'pending'
          ORDER BY 2)",
       1},
      {"payments",
       "payment_id BIGINT, booking_id BIGINT, amount DECIMAL(15,4), payment_method STRING, status STRING, "
       "payment_date TIMESTAMP",
       "bookings", R"(
          SELECT row_number() OVER (ORDER BY booking_id), booking_id, total_amount::DECIMAL(15, 2),
            pick(booking_id, 'method', ['credit_card', 'paypal', 'bank_transfer', 'apple_pay', 'google_pay']),
            if(status <> 'cancelled', 'completed', pick(booking_id, 'outcome', ['refunded', 'failed'])), updated_at
          FROM bookings WHERE status <> 'pending'
          ORDER BY 1)"},
      {"reviews",
       "booking_id BIGINT, comment STRING, created_at TIMESTAMP, is_deleted BOOLEAN, property_id BIGINT, "
       "rating DOUBLE, review_id BIGINT, updated_at TIMESTAMP, user_id BIGINT",
       "bookings", R"(
          SELECT booking_id, 'A made-up review of a ' || if(stars >= 4, 'good', if(stars >= 2.5, 'fair', 'poor')) || ' stay.',
            moment(booking_id, check_out + 1) AS written, draw(booking_id, 'deleted', 50) = 0 AS is_deleted, property_id,
            if(is_deleted, NULL, stars), row_number() OVER (ORDER BY booking_id), written, user_id
          FROM (
            SELECT *, (10 + greatest(draw(booking_id, 'stars', 41), draw(booking_id, 'mood', 41))) * 0.1 AS stars
            FROM bookings WHERE status = 'completed')
          ORDER BY 1)",
       1},
      {"page_views",
       "device_type STRING, page_url STRING, property_id BIGINT, referrer STRING, timestamp TIMESTAMP, "
       "user_id BIGINT, view_id BIGINT",
       "", R"(
          SELECT pick(n, 'screen', ['desktop', 'mobile', 'tablet']), 'https://example.com/properties/' || property,
            property, pick(n, 'came from', ['ad', 'direct', 'email', 'google']),
            moment(n, DATE '2025-01-01' + draw(n, 'seen', 181)), 1 + draw(n, 'viewer', 50000), n
          FROM (SELECT range AS n, 1 + draw(range, 'viewed', 18163) AS property FROM range(1, 100001)))",
       1},
      {"clickstream",
       "event STRING, metadata STRUCT<device: STRING, referrer: STRING>, property_id BIGINT, timestamp TIMESTAMP, "
       "user_id BIGINT",
       "", R"(
          SELECT pick(n, 'event', ['view', 'click', 'search', 'filter']),
            (pick(n, 'device', ['desktop', 'mobile', 'tablet']), pick(n, 'referrer', ['ad', 'direct', 'email', 'google'])),
            1 + draw(n, 'clicked', 18163), moment(n, DATE '2025-01-01' + draw(n, 'day', 181)), 1 + draw(n, 'clicker', 50000)
          FROM range(1, 100001) AS numbers(n))",
       1},
      {"customer_support_logs",
       "created_at STRING, messages ARRAY<STRUCT<message: STRING, sender: STRING, sentiment: STRING, timestamp: "
       "STRING>>, support_agent_id STRING, ticket_id STRING, user_id BIGINT",
       "", R"(
          SELECT opened::VARCHAR,
            list_transform(range(2 + draw(n, 'turns', 4)), lambda turn: (
              'Message ' || (turn + 1) || ' of ticket ' || n || '.', if(turn % 2 = 0, 'user', 'agent'),
              pick(n * 10 + turn, 'tone', ['positive', 'neutral', 'negative']), (opened + to_hours(turn))::VARCHAR)),
            'agent-' || (1 + draw(n, 'agent', 40)), printf('ticket-%04d', n), 1 + draw(n, 'asker', 50000)
          FROM (SELECT range AS n, moment(range, DATE '2022-01-01' + draw(range, 'opened', 1277)) AS opened FROM range(1, 1901)))"}};
  return recipes;
}

}  // namespace rowcall::warehouse
