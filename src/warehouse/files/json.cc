#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/values/json_records.h"
#include "sql/values/json_tokens.h"
#include "warehouse/files/line_format.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::JsonNode;
using sql::Kind;
using sql::Type;
using sql::Value;
using Form = JsonNode::Form;

constexpr std::size_t document_bytes_max = std::size_t{256} << 20;
// Past this, keys are data and not names.
constexpr std::size_t fields_max = 10'000;

// The documents of one file: one on each line, or one in all.
class JsonFile {
 public:
  JsonFile(TextFile lines, const FileOptions& options) : lines_(std::move(lines)), options_(options) {}

  bool next() {
    line_ = lines_.lines_read() + 1;
    if (!lines_.next(text_)) return false;
    if (!options_.dialect.multi_line) return true;
    text_ += '\n';
    for (std::string more; lines_.next(more); text_ += more + '\n') {
      if (text_.size() <= document_bytes_max) continue;
      throw Error("LIMIT_EXCEEDED",
                  fmt::format("One JSON document is over the limit of {} MiB.", document_bytes_max >> 20), {},
                  "Write one object on each line.");
    }
    return true;
  }
  const std::string& text() const { return text_; }
  std::int64_t line() const { return line_; }

  // For a document that is no object and no array of them.
  void check_may_be_broken() const {
    if (options_.expects_broken_lines && options_.mode != FileOptions::Mode::fail_fast) return;
    const bool is_whole = options_.dialect.multi_line;
    throw Error("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                fmt::format("{} is not a JSON object, or an array of them: {}",
                            is_whole ? "It" : fmt::format("Line {}", line_), printable(first_characters(text_, 50))),
                {},
                std::string(is_whole ? "" : "For a document on several lines, set the option multiLine to true. ") +
                    "To keep broken text in a column as Spark does, set the option mode to PERMISSIVE.");
  }

 private:
  TextFile lines_;
  const FileOptions& options_;
  std::string text_;
  std::int64_t line_ = 0;
};

// Sizes are quicker to compare than letters.
struct ShorterFirst {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library names it.
  bool operator()(std::string_view left, std::string_view right) const {
    return left.size() != right.size() ? left.size() < right.size() : left < right;
  }
};

// What the values at one place in the documents have in common.
class Shape {
 public:
  void add(const JsonNode& node, bool primitives_as_text) {
    const Kind nesting = node.form == Form::object ? Kind::structure : Kind::array;
    if (node.form == Form::null || type_.is(Kind::string)) return;
    if (node.form != Form::object && node.form != Form::array) {
      type_ = nesting_ != Kind::null || primitives_as_text ? Kind::string : wider(type_, type_of(node));
    } else if (!type_.is(Kind::null) || (nesting_ != Kind::null && nesting_ != nesting)) {
      type_ = Kind::string;
    } else {
      nesting_ = nesting;
      for (const JsonNode& child : node.children)
        children_[nesting == Kind::array ? "" : child.key].add(child, primitives_as_text);
      if (children_.size() > fields_max) {
        throw Error("LIMIT_EXCEEDED",
                    fmt::format("Its objects have over {} different keys in one place.", with_commas(fields_max)), {},
                    "Give a schema, with a MAP there.");
      }
    }
  }

  // Whether the value that begins at the current token is sound, and `add` would change nothing. It takes no tree.
  bool holds(sql::JsonTokens& tokens) const {
    using Token = sql::JsonTokens::Token;
    Token token = tokens.current();
    if (token == Token::null || type_.is(Kind::string)) return tokens.skip_children();
    if (token == Token::boolean) return type_.is(Kind::boolean);
    if (token == Token::number)
      return type_.is(Kind::float64) || (type_.is(Kind::int64) && parse_integer(tokens.scalar()));
    if (token == Token::string || !type_.is(Kind::null) ||
        nesting_ != (token == Token::object ? Kind::structure : Kind::array))
      return false;
    while ((token = tokens.next()) != Token::object_end && token != Token::array_end) {
      const auto child = children_.find(token == Token::name ? *tokens.name() : std::string_view());
      if (token == Token::name) token = tokens.next();
      if (token == Token::fault || child == children_.end() || !child->second.holds(tokens)) return false;
    }
    return true;
  }

  bool operator==(const Shape&) const = default;

  // Spark leaves out objects that have no members.
  std::optional<Type> type() const {
    if (!type_.is(Kind::null)) return type_;
    if (nesting_ == Kind::null) return Kind::string;
    std::vector<Field> fields;
    for (const auto& [name, child] : children_) {
      if (auto each = child.type()) fields.push_back({name, *std::move(each)});
    }
    std::ranges::sort(fields, {}, &Field::name);
    if (nesting_ == Kind::array && children_.empty()) return Type::array(Kind::string);
    if (fields.empty()) return std::nullopt;
    return nesting_ == Kind::array ? Type::array(fields[0].type) : Type::nested(Kind::structure, std::move(fields));
  }

 private:
  static Type type_of(const JsonNode& node) {
    if (node.form != Form::number) return node.form == Form::boolean ? Kind::boolean : Kind::string;
    if (node.text.find_first_not_of("-0123456789") != std::string::npos) return Kind::float64;
    return wider(sql::whole_number_type(node.text), Kind::int64);
  }

  Type type_;
  Kind nesting_ = Kind::null;
  std::map<std::string, Shape, ShorterFirst> children_;
};

class JsonFormat final : public LineFormat {
 public:
  using LineFormat::LineFormat;

  std::vector<Field> examine(const std::vector<DataFile>& files, const std::stop_token& stop) override {
    Shape shape;
    const auto add = [&](TextFile part, Shape& so_far) { add_documents({std::move(part), options_}, so_far, stop); };
    for (const DataFile& file : files) naming(file, [&] { infer(text_of(file), shape, add, stop); });
    const std::optional<Type> type = shape.type();
    std::vector<Field> fields = type && type->is(Kind::structure) ? type->fields() : std::vector<Field>{};
    for (Field& field : fields) {
      if (!options_.infers_types) field.type = Kind::string;
    }
    return fields;
  }

  std::function<RecordReader(TextFile)> open(TextFile& /*text*/, const std::vector<Field>& columns,
                                             const std::vector<bool>& wanted) const override {
    return [this, &columns, &wanted](TextFile part) { return reader(std::move(part), columns, wanted); };
  }

 private:
  void add_documents(JsonFile documents, Shape& shape, const std::stop_token& stop) const {
    while (documents.next()) {
      if (stop.stop_requested()) throw canceled();
      if (sql::JsonTokens tokens(documents.text());
          tokens.next() == sql::JsonTokens::Token::object && shape.holds(tokens))
        continue;
      if (trim(documents.text()).empty()) continue;
      JsonNode root = sql::read_json(documents.text(), sql::Leniency::special_numbers).value_or(JsonNode{});
      std::span objects = root.form == Form::array ? std::span(root.children) : std::span(&root, 1);
      if (std::ranges::any_of(objects, [](const JsonNode& each) { return each.form != Form::object; })) {
        documents.check_may_be_broken();
        root = {.form = Form::object, .children = {{Form::string, "", options_.corrupt_column}}};
        objects = {&root, options_.mode == FileOptions::Mode::permissive ? 1U : 0U};
      }
      for (const JsonNode& object : objects) shape.add(object, options_.primitives_as_text);
    }
  }

  RecordReader reader(TextFile part, const std::vector<Field>& columns, const std::vector<bool>& wanted) const {
    std::vector<Field> fields;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!wanted[i]) continue;
      fields.push_back(columns[i]);
      places.push_back(i);
    }
    const bool rescues = !options_.rescued_column.empty();
    const sql::JsonRules rules{options_.times, true, rescues && fields.size() == columns.size()};
    return [=, this, documents = std::make_shared<JsonFile>(std::move(part), options_),
            type = Type::nested(Kind::structure, std::move(fields)), read = sql::JsonRecords(),
            given = std::size_t{0}](Record& record) mutable {
      while (given == read.values.size()) {
        if (!documents->next()) return false;
        read = read_json_records(documents->text(), type, rules);
        given = 0;
        if (read.is_broken) documents->check_may_be_broken();
      }
      record.line = documents->line();
      record.fault = read.is_broken ? "it is not JSON" : rescues ? "" : read.misfit;
      const bool is_told = given > 0 && !options_.bad_records_path.empty();
      if (!record.fault.empty() && record.needs_written && !is_told) record.written = documents->text();
      if (rules.rescues) record.rescued = std::move(read.rescued[given].children);
      Value& row = read.values[given++];
      for (std::size_t i = 0; i < row.items.size(); ++i) record.values[places[i]] = std::move(row.items[i]);
      return true;
    };
  }
};

}  // namespace

std::unique_ptr<FileFormat> json_format(const FileOptions& options) { return std::make_unique<JsonFormat>(options); }

}  // namespace rowcall::warehouse
