#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/document.h"
#include "model/report.h"

namespace rowcall::bundle {

// Replaces ${path} with what the configuration holds there. While it is in use, only it may change the documents.
class Substitution {
 public:
  // The id for a variable's `lookup`, or a gap.
  using Lookup = std::function<model::Node(const model::Node& lookup)>;

  // `facts` has the same shape as `root`, and holds what no file says, such as bundle.target.
  Substitution(model::Node& root, model::Node& facts, Lookup lookup, model::Report& report)
      : root_(root), facts_(facts), lookup_(std::move(lookup)), report_(report) {}

  // Resolves a part of `root` in place. What has no value becomes a gap, and is reported if that is the user's
  // mistake. Throws Error past a limit.
  void resolve(model::Node& node) { resolve(node, 0); }

 private:
  struct Reference;
  struct Walk;

  void resolve(model::Node& node, int depth);
  bool substitute_once(model::Node& node, int depth);
  model::Node value_of(const Reference& reference, const model::Node& user, int depth);
  Walk walk(model::Node& from, const std::vector<std::string_view>& path);
  model::Node* child(model::Node& parent, std::string_view step);
  model::Node missing(const Reference& reference, const model::Node& user, const Walk& end);
  void break_cycle(model::Node& node);
  // Places the problem at `part` of the text `user`, and reports it if it is an error.
  model::Node gap_at(const model::Node& user, std::string_view part, Problem problem);

  model::Node& root_;
  model::Node& facts_;
  Lookup lookup_;
  model::Report& report_;
  model::ExpansionBudget budget_{"${...} substitutions"};
  std::vector<const model::Node*> active_;  // The texts being resolved, each waiting for the next.
  int levels_ = 0;
  std::size_t gaps_ = 0;
  std::unordered_map<const model::Node*, std::unordered_map<std::string, model::Node*>> indexes_;
};

}  // namespace rowcall::bundle
