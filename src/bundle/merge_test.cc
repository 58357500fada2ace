#include "bundle/merge.h"

#include <deque>
#include <random>

#include <gmock/gmock.h>

#include "base/json.h"
#include "bundle/yaml.h"

namespace rowcall::bundle {
namespace {

using model::Node;

class Merge : public testing::Test {
 protected:
  Node read(std::string yaml) { return read_yaml(sources.emplace_back("a.yml", std::move(yaml)), aliases, report); }

  Node merged(Node base, Node later) {
    merge(base, std::move(later), report);
    return base;
  }

  // A member's name decides its kind, so that any two documents can be merged.
  Json random_map(int depth) {
    Json map = Json::object();
    for (const char* name : {"text", "number", "list", "map", "other_map"}) {
      if (random() % 3 == 0) continue;
      const std::string_view kind = name;
      if (kind == "text") map[name] = "t" + std::to_string(random() % 9);
      if (kind == "number") map[name] = random() % 9;
      if (kind == "list") map[name] = std::vector<std::size_t>(random() % 3, random() % 9);
      if (kind.ends_with("map") && depth > 0) map[name] = random_map(depth - 1);
      if (random() % 8 == 0) map[name] = nullptr;
    }
    return map;
  }

  std::deque<model::Source> sources;
  model::ExpansionBudget aliases{"aliases"};
  model::Report report;
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
};

// The rules once more, over another document type.
void merge_json(nlohmann::json& base, const nlohmann::json& later) {
  for (const auto& [name, value] : later.items()) {
    if (value.is_null()) continue;
    nlohmann::json& own = base[name];
    if (own.is_null() && value.is_structured()) own = nlohmann::json(value.type());
    if (value.is_object()) {
      merge_json(own, value);
    } else if (value.is_array()) {
      own.insert(own.end(), value.begin(), value.end());
    } else {
      own = value;
    }
  }
}

TEST_F(Merge, AnyDocumentsFollowTheRulesHoweverTheyAreGrouped) {
  for (int round = 0; round < 200; ++round) {
    nlohmann::json expected = nlohmann::json::object();
    std::vector<Node> nodes;
    for (int i = 0; i < 3; ++i) {
      const std::string text = random_map(2).dump();
      merge_json(expected, nlohmann::json::parse(text));
      nodes.push_back(read(text));
    }
    Node at_once;
    merge(at_once, nodes, report);
    for (const Node& result :
         {at_once, merged(merged(nodes[0], nodes[1]), nodes[2]), merged(nodes[0], merged(nodes[1], nodes[2]))}) {
      ASSERT_EQ(nlohmann::json::parse(to_json(result)), expected);
    }
  }
  EXPECT_FALSE(report.has_errors());
}

TEST_F(Merge, AnyTasksOfOneKeyBecomeOneAndAllAreSorted) {
  for (int round = 0; round < 100; ++round) {
    Json tasks = Json::array();
    std::map<std::string, nlohmann::json> by_key;
    for (std::size_t left = 1 + random() % 8; left > 0; --left) {
      Json task = random_map(1);
      task["task_key"] = "k" + std::to_string(random() % 4);
      merge_json(by_key[task["task_key"]], task);
      tasks.push_back(task);
    }
    nlohmann::json expected;
    for (const auto& [key, task] : by_key) expected.push_back(task);
    Node job = read(Json{{"tasks", tasks}}.dump());
    merge_job_lists(job, report);
    ASSERT_EQ(nlohmann::json::parse(to_json(job["tasks"])), expected);
  }
}

TEST_F(Merge, AMapAndAListConflict) {
  merged(read("a: {b: 1}"), read("\na: [1]"));
  ASSERT_EQ(report.problems().size(), 1);
  EXPECT_EQ(summarize(report.problems().front()),
            "a.yml:2:1: [MERGE_CONFLICT] 'a' is a list here, which cannot be merged with a map at a.yml:1:1");
}

TEST_F(Merge, AMergeKeyGivesWayToOwnKeysAndLaterMaps) {
  const Node root = read("x: &x {a: 1, b: 1, c: {d: 1}}\ny: &y {b: 2}\nz: {c: {e: 3}, <<: [*x, *y]}");
  EXPECT_EQ(to_json(root["z"]), R"({"c":{"e":3},"b":2,"a":1})");
}

}  // namespace
}  // namespace rowcall::bundle
