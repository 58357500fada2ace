#pragma once

#include <array>
#include <string_view>

// The Jobs API's names for the enums of model/job.h, in their order.
namespace rowcall::model {

inline constexpr std::array<std::string_view, 6> comparison_names = {
    "EQUAL_TO", "NOT_EQUAL", "GREATER_THAN", "GREATER_THAN_OR_EQUAL", "LESS_THAN", "LESS_THAN_OR_EQUAL"};

inline constexpr std::array<std::string_view, 6> run_if_names = {"ALL_SUCCESS", "AT_LEAST_ONE_SUCCESS", "NONE_FAILED",
                                                                 "ALL_DONE",    "AT_LEAST_ONE_FAILED",  "ALL_FAILED"};

}  // namespace rowcall::model
