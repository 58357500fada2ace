#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace rowcall::sql {

// The numbers are in order of precedence.
enum class Kind {
  null,
  boolean,
  int8,
  int16,
  int32,
  int64,
  decimal,
  float32,
  float64,
  string,
  binary,
  date,
  timestamp_ntz,
  timestamp,
  array,
  map,
  structure,
};

inline constexpr int max_precision = 38;

struct Field;

class Type {
 public:
  Type(Kind kind = Kind::null) : kind_(kind) {}
  static Type decimal(int precision, int scale);
  static Type array(Type element);
  static Type map(Type key, Type value);
  static Type nested(Kind kind, std::vector<Field> fields);

  Kind kind() const { return kind_; }
  int precision() const { return precision_; }
  int scale() const { return scale_; }
  // An array's element, a map's key and value, or a struct's fields.
  const std::vector<Field>& fields() const;
  const Type& child(std::size_t index) const;

  bool is(Kind kind) const { return kind_ == kind; }
  bool is_integral() const { return kind_ >= Kind::int8 && kind_ <= Kind::int64; }
  bool is_floating() const { return kind_ == Kind::float32 || kind_ == Kind::float64; }
  bool is_numeric() const { return kind_ >= Kind::int8 && kind_ <= Kind::float64; }
  bool is_datetime() const { return kind_ >= Kind::date && kind_ <= Kind::timestamp; }
  bool is_nested() const { return kind_ >= Kind::array; }
  bool contains(Kind kind) const;
  // How deep and how large the type is when written out.
  int depth() const;
  std::size_t parts() const;

  bool operator==(const Type& other) const;

 private:
  struct Nested;

  Kind kind_;
  short precision_ = 0;
  short scale_ = 0;
  std::shared_ptr<const Nested> nested_;
};

struct Field {
  std::string name;
  Type type;

  bool operator==(const Field&) const = default;
};

// "STRUCT<id: BIGINT>", which reads back as the same type.
std::string to_string(const Type& type);
// "struct<id:bigint>", as typeof and DESCRIBE give it.
std::string to_compact_string(const Type& type);

}  // namespace rowcall::sql
