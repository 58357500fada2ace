#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/team.h"

namespace rowcall::tasks {

// The tokens with which running attempts call the server. None is stored. Safe to use from many threads.
class AttemptTokens {
 public:
  // Valid for as long as this object lives.
  class Token {
   public:
    Token(AttemptTokens& tokens, PrincipalId principal);
    Token(const Token&) = delete;
    Token& operator=(const Token&) = delete;
    ~Token();

    const std::string& text() const { return text_; }

   private:
    AttemptTokens& tokens_;
    std::string text_;
  };

  void serve_at(std::string url);
  // Empty unless this process is a server.
  std::string url() const;
  std::optional<PrincipalId> principal_of(const std::string& hash) const;

 private:
  mutable std::mutex mutex_;
  std::string url_;
  std::map<std::string, PrincipalId> hashes_;
};

}  // namespace rowcall::tasks
