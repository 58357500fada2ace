#pragma once

#include <optional>
#include <string>
#include <vector>

#include "warehouse/streams/context.h"

namespace rowcall::warehouse {

// The small files of a checkpoint or a schema location. They are in a folder that the user named, or else in the ledger
// `checkpoints`. A name may have one slash. Its methods throw Error.
class CheckpointFiles {
 public:
  explicit CheckpointFiles(std::string key) : key_(std::move(key)) {}
  CheckpointFiles(const StreamContext& context, const std::string& path, Locations::Use use);

  const std::optional<Location>& folder() const { return folder_; }
  std::string shown() const { return folder_ ? folder_->shown() : "the stream's own checkpoint"; }
  // The same for all addresses of the folder.
  std::string identity() const;

  // Without `parent` and its slash.
  std::vector<std::string> list(const StreamContext& context, const std::string& parent) const;
  std::optional<std::string> read(const StreamContext& context, const std::string& name) const;
  // Gives false if it may not overwrite the one that is there.
  bool write(const StreamContext& context, const std::string& name, const std::string& text, bool overwrites) const;
  void remove(const StreamContext& context, const std::string& name) const;
  // In the ledger, as a part of the caller's transaction.
  void write(Connection& connection, const std::string& name, const std::string& text) const;

 private:
  std::string condition(const std::string& name) const;

  std::string key_;
  std::optional<Location> folder_;
};

// The ledger's file that names the tables of a stream's state.
inline constexpr const char* state_file = "state";

// Removes the ledger's files that meet the condition, with the states that they name.
void forget_checkpoints(Connection& connection, const std::string& condition);
// In a transaction of its own, if there are any.
void forget_checkpoints(const StreamContext& context, const std::string& condition);

}  // namespace rowcall::warehouse
