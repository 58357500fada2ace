#pragma once

#include <string>
#include <vector>

#include "model/document.h"
#include "model/report.h"

namespace rowcall::model {

// Makes a document from a parser's events. Inside a map, keys and values take turns.
class DocumentBuilder {
 public:
  explicit DocumentBuilder(Report& report) : report_(report) {}

  int depth() const { return static_cast<int>(open_.size()); }
  bool wants_key() const { return !open_.empty() && open_.back().node.is_map() && !open_.back().has_key; }

  // Throws Error past limits::document_depth.
  void open(Node::Kind kind, Spot spot);
  // The list or map that has just ended, for the caller to add. Of two equal keys, the later wins.
  Node close();
  void add(Node node);

  Node finish() { return std::move(root_); }

 private:
  struct Open {
    Node node;
    bool has_key = false;
  };

  Report& report_;
  std::vector<Open> open_;
  Node root_;
};

// Throws Error, with the place, unless the source is one JSON value.
Node read_json(const Source& source, Report& report);

}  // namespace rowcall::model
