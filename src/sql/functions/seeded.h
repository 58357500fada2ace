#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "sql/functions/dice.h"
#include "sql/functions/registry.h"

// As in Spark, a call with a seed gives the next value of its own sequence each time that it is evaluated. So it must
// be evaluated for the rows that Spark evaluates it for, and in their order; binder/row_numbers.cc sees to the order.
namespace rowcall::sql {

bool is_seeded(const BoundExpression& expr);
// Whether it holds such a call for its own rows, and not only for those of an aggregate or a subquery.
bool has_seeded(const BoundPtr& expr);

// For an operator with a seeded operand: skips that operand where Spark does. Gives the whole call, or else null and
// perhaps changes the arguments.
BoundPtr skip_as_spark_does(Call& call);

// How far one call has come, in one run of its statement.
class Sequence {
 public:
  // Makes it the one that kernels use on this thread.
  class Turn {
   public:
    explicit Turn(Sequence& sequence);

   private:
    std::scoped_lock<std::mutex> lock_;
  };

  // These need a Turn.
  static Dice& dice(std::int64_t seed);
  static bool has_met(std::uint64_t number);

 private:
  std::mutex mutex_;
  std::optional<Dice> dice_;
  std::unordered_map<std::uint64_t, std::uint64_t> met_;  // A bit for each number.
};

// A kernel for MERGE, which raises Delta's error if a row's id comes a second time.
Value first_match(const Inputs& in);
inline bool keeps_sequence(const BoundExpression& call) { return is_seeded(call) || call.kernel == first_match; }

// Whether it stands for the position of the row, from 0, until its SELECT puts that in its place. One that is left, as
// in an UPDATE or an aggregate, gives a number that no other row gets, or refuses the seed that it belongs to.
bool is_row_position(const BoundExpression& expr);

}  // namespace rowcall::sql
