// Replays the answers that tools/record_spark_cases.py took from Apache Spark: values, types and error classes.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "sql/functions/registry.h"
#include "sql/lexer.h"
#include "sql/syntax/parse.h"
#include "warehouse/testing/fixture.h"
#include "warehouse/testing/modes.h"

namespace rowcall::warehouse {
namespace {

using Texts = std::vector<std::string>;

fs::path cases_folder() { return SPARK_CASES_FOLDER; }

std::vector<TextMap> answers(const fs::path& file) {
  std::vector<TextMap> found;
  for (const std::string& line : split(trim(read_bytes(file)), '\n')) {
    const auto members = json_members(line);
    found.emplace_back(members.begin(), members.end());
  }
  return found;
}

Texts strings(const std::string& json) {
  Texts texts = json_elements(json);
  std::ranges::transform(texts, texts.begin(), json_unquote);
  return texts;
}

// The members in order of name, since Spark's client does not keep a map's order.
Texts parts(const std::string& json) {
  if (json[0] == '[') return json_elements(json);
  auto members = json_members(json);
  std::ranges::stable_sort(members, {}, [](const auto& member) { return member.first; });
  Texts texts;
  for (const auto& [name, value] : members) texts.insert(texts.end(), {json_quote(name), value});
  return texts;
}

// Java's and C's mathematical functions may differ in the last digits.
bool same_value(const std::string& ours, const std::string& theirs, const sql::Type& type) {
  if (ours == theirs) return true;
  if (ours[0] == '[' || ours[0] == '{') {
    return ours[0] == theirs[0] &&
           std::ranges::equal(parts(ours), parts(theirs),
                              [&](const auto& left, const auto& right) { return same_value(left, right, type); });
  }
  if (ours[0] == '"' || ours == "null" || theirs[0] == '"' || theirs == "null") return false;
  const double left = std::strtod(ours.c_str(), nullptr);
  const double right = std::strtod(theirs.c_str(), nullptr);
  if (type.contains(sql::Kind::float32)) return static_cast<float>(left) == static_cast<float>(right);
  return type.contains(sql::Kind::float64) && std::abs(left - right) <= 1e-14 * std::abs(right);
}

bool orders_rows(const std::string& query) {
  int depth = 0;
  sql::Lexer lexer(query);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    if (depth == 0 && token.is("ORDER") && sql::Lexer(lexer).next().is("BY")) return true;
  }
  return false;
}

void expect_table(const Table& table, const TextMap& answer, bool checks_names) {
  std::vector<sql::Type> types;
  Texts type_names;
  Texts names;
  for (const Column& column : table.columns) {
    type_names.push_back(to_compact_string(types.emplace_back(sql::parse_type(column.type, 0))));
    names.push_back(column.name);
  }
  ASSERT_EQ(type_names, strings(answer.at("types")));
  if (checks_names) {
    EXPECT_EQ(names, strings(answer.at("names")));
  }
  Texts unmatched = json_elements(answer.at("rows"));
  ASSERT_EQ(table.rows.size(), unmatched.size());
  const bool is_ordered = orders_rows(json_unquote(answer.at("sql")));
  for (const std::string& row : table.rows) {
    const auto ours = json_members(row);
    const auto match = std::ranges::find_if(unmatched, [&](const std::string& candidate) {
      const Texts theirs = json_elements(candidate);
      for (std::size_t i = 0; i < types.size(); ++i) {
        if (!same_value(ours[i].second, theirs[i], types[i])) return false;
      }
      return true;
    });
    ASSERT_TRUE(match != unmatched.end() && (!is_ordered || match == unmatched.begin()))
        << "Rowcall: " << row << "\nSpark: " << unmatched[0];
    unmatched.erase(match);
  }
}

class Spark : public WarehouseTest, public testing::WithParamInterface<std::tuple<std::string, std::string>> {};

TEST_P(Spark, GivesTheSameAnswers) {
  const auto& [topic, disabled] = GetParam();
  const Mode mode(disabled);
  reopen();
  must(read_text_file(cases_folder() / "tables.sql"));
  for (const TextMap& answer : answers(cases_folder() / (topic + ".jsonl"))) {
    const std::string text = json_unquote(answer.at("sql"));
    SCOPED_TRACE(text);
    const auto error = answer.find("error");
    try {
      const auto table = warehouse->connect()->execute({text}, no_limit, {});
      if (error == answer.end()) {
        expect_table(table.value(), answer,
                     topic.starts_with("queries") || topic == "scripts" || topic == "statements");
      } else {
        ADD_FAILURE() << "Spark raises " << error->second;
      }
    } catch (const Error& raised) {
      const std::string code = split(raised.problem().code, '.')[0];
      // A few of Spark's errors have no class.
      const bool fits = error != answer.end() &&
                        (error->second == json_quote(code) || (error->second == "\"\"" && code != "INTERNAL_ERROR"));
      EXPECT_TRUE(fits) << describe(raised.problem())
                        << "\nSpark: " << (error == answer.end() ? answer.at("rows") : error->second);
    }
  }
}

Texts topics() {
  Texts names;
  for (const fs::directory_entry& entry : fs::directory_iterator(cases_folder())) {
    if (entry.path().extension() == ".sql" && entry.path().stem() != "tables") names.push_back(entry.path().stem());
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Recorded, Spark, testing::Combine(testing::ValuesIn(topics()), testing::ValuesIn(modes())),
                         [](const auto& each) {
                           return std::get<0>(each.param) + mode_suffix(std::get<1>(each.param));
                         });

TEST(SparkCases, CallEveryFunction) {
  // Databricks has these and Spark does not.
  std::set<std::string> called{"charindex", "getdate", "iff", "is_account_group_member", "is_member"};
  for (const std::string& topic : topics()) {
    for (const TextMap& answer : answers(cases_folder() / (topic + ".jsonl"))) {
      const std::string text = json_unquote(answer.at("sql"));
      sql::Lexer lexer(text);
      for (sql::Token token = lexer.next(); answer.contains("rows") && token.kind != sql::TokenKind::end;
           token = lexer.next()) {
        if (token.is("DIV") || sql::Lexer(lexer).next().is("(")) called.insert(to_lower(token.text));
      }
    }
  }
  for (const std::string& name : sql::function_names()) EXPECT_TRUE(called.contains(name)) << name;
}

}  // namespace
}  // namespace rowcall::warehouse
