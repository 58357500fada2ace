#include "warehouse/samples/listings.h"

#include <algorithm>
#include <array>
#include <random>

#include <fmt/format.h>

#include "sql/values/datetime.h"

namespace rowcall::warehouse {
namespace {

struct Destination {
  std::string_view name;
  int latitude;  // In hundredths of a degree.
  int longitude;
};

constexpr std::array<Destination, 42> destinations{{
    {"Amsterdam", 5237, 490},     {"Berlin", 5252, 1340},    {"Chicago", 4188, -8763},     {"Lisbon", 3872, -914},
    {"London", 5151, -13},        {"Madrid", 4042, -370},    {"Melbourne", -3781, 14496},  {"Paris", 4886, 235},
    {"Seoul", 3757, 12698},       {"Singapore", 135, 10382}, {"Tokyo", 3568, 13969},       {"Toronto", 4365, -7938},
    {"Algarve", 3710, -825},      {"Bali", -841, 11519},     {"Cancun", 2116, -8685},      {"Crete", 3524, 2481},
    {"Gold Coast", -2802, 15340}, {"Mallorca", 3970, 302},   {"Maui", 2080, -15633},       {"Nice", 4371, 726},
    {"Phuket", 795, 9834},        {"Sardinia", 4012, 901},   {"Agra", 2718, 7801},         {"Athens", 3798, 2373},
    {"Bruges", 5121, 322},        {"Cusco", -1353, -7197},   {"Edinburgh", 5595, -319},    {"Granada", 3718, -360},
    {"Kyoto", 3501, 13577},       {"Luxor", 2569, 3264},     {"Prague", 5008, 1444},       {"Rome", 4190, 1250},
    {"Aspen", 3919, -10682},      {"Banff", 5118, -11557},   {"Chamonix", 4592, 687},      {"Cortina", 4654, 1214},
    {"Innsbruck", 4727, 1140},    {"Niseko", 4280, 14069},   {"Queenstown", -4503, 16866}, {"Verbier", 4610, 723},
    {"Whistler", 5012, -12295},   {"Zermatt", 4602, 775},
}};

struct Segment {
  std::string_view name;
  int rows;
  int first_destination;
  int destination_count;
  int lowest_cents;
  int mean_cents;
  std::array<std::string_view, 3> buildings;
};

constexpr std::array<Segment, 4> segments{{
    {"Urban Year-Round", 9264, 0, 12, 6000, 17304, {"Apartment", "Loft", "Studio"}},
    {"Summer Getaway", 7068, 12, 10, 7000, 19854, {"Bungalow", "Villa", "Beach house"}},
    {"Historical Place", 1646, 22, 10, 5600, 14746, {"Townhouse", "Guesthouse", "Cottage"}},
    {"Ski Resort", 185, 32, 10, 11000, 26649, {"Chalet", "Cabin", "Lodge"}},
}};

constexpr int highest_cents = 56200;
constexpr int host_count = 19384;

// Whole numbers only, and no library distribution, since those differ between machines.
class Listings {
 public:
  Listings() {
    for (const Segment& segment : segments) order_.insert(order_.end(), segment.rows, &segment);
    for (std::size_t i = order_.size() - 1; i > 0; --i) std::swap(order_[i], order_[below(static_cast<int>(i) + 1)]);
  }

  bool operator()(SystemTable::Row& row) {
    if (done_ == order_.size()) return false;
    const Segment& segment = *order_[done_++];
    const int destination_index = segment.first_destination + below(segment.destination_count);
    const Destination& destination = destinations.at(destination_index);
    const std::string_view building = segment.buildings.at(below(3));
    const int bedrooms = 1 + below(5);
    const int guests = bedrooms + 1 + below(bedrooms);
    row = {std::to_string(done_),
           std::to_string(1 + below(host_count)),
           std::to_string(destination_index + 1),
           fmt::format("{} in {}", building, destination.name),
           fmt::format("A made-up listing in {} that sleeps {}.", destination.name, guests),
           fmt::format("{}e-2", price_cents(segment)),
           std::string(segment.name),
           std::to_string(guests),
           std::to_string(bedrooms),
           std::to_string(1 + below(bedrooms)),
           near(destination.latitude),
           near(destination.longitude),
           sql::date_text(*sql::to_days({2022, 1, 1}) + below(3 * 365))};
    return true;
  }

 private:
  int below(int bound) { return static_cast<int>(random_() % bound); }

  std::string near(int hundredths) { return fmt::format("{}e-4", hundredths * 100 + below(1001) - 500); }

  // The product of two even draws averages a quarter of its range, and has a long tail like real prices.
  int price_cents(const Segment& segment) {
    const std::int64_t range = std::int64_t{4} * (segment.mean_cents - segment.lowest_cents);
    const std::int64_t first = below(1001);
    const std::int64_t second = below(1001);
    return std::min(segment.lowest_cents + static_cast<int>(range * first * second / 1'000'000), highest_cents);
  }

  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): the rows must never change.
  std::vector<const Segment*> order_;
  std::size_t done_ = 0;
};

}  // namespace

SystemTable sample_properties() {
  return {"properties",
          {{"property_id", "BIGINT"},
           {"host_id", "BIGINT"},
           {"destination_id", "BIGINT"},
           {"title", "STRING"},
           {"description", "STRING"},
           {"base_price", "FLOAT"},
           {"property_type", "STRING"},
           {"max_guests", "INT"},
           {"bedrooms", "INT"},
           {"bathrooms", "INT"},
           {"property_latitude", "FLOAT"},
           {"property_longitude", "FLOAT"},
           {"created_at", "DATE"}},
          [](std::optional<std::int64_t>, const Actor&) { return Listings(); }};
}

}  // namespace rowcall::warehouse
