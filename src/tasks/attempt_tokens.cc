#include "tasks/attempt_tokens.h"

#include "base/secrecy.h"

namespace rowcall::tasks {

AttemptTokens::Token::Token(AttemptTokens& tokens, PrincipalId principal) : tokens_(tokens), text_(random_hex(32)) {
  const std::scoped_lock lock(tokens_.mutex_);
  tokens_.hashes_.emplace(sha256_hex(text_), principal);
}

AttemptTokens::Token::~Token() {
  const std::scoped_lock lock(tokens_.mutex_);
  tokens_.hashes_.erase(sha256_hex(text_));
}

void AttemptTokens::serve_at(std::string url) {
  const std::scoped_lock lock(mutex_);
  url_ = std::move(url);
}

std::string AttemptTokens::url() const {
  const std::scoped_lock lock(mutex_);
  return url_;
}

std::optional<PrincipalId> AttemptTokens::principal_of(const std::string& hash) const {
  const std::scoped_lock lock(mutex_);
  const auto found = hashes_.find(hash);
  return found == hashes_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace rowcall::tasks
