#include "base/cipher.h"

#include <memory>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/confined_folder.h"
#include "base/error.h"
#include "base/secrecy.h"

namespace rowcall {
namespace {

constexpr int key_bytes = 32;
constexpr int nonce_bytes = 12;
constexpr int tag_bytes = 16;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string random_bytes(int count) {
  std::string bytes(count, '\0');
  INVARIANT(RAND_bytes(room_in(bytes), count) == 1);
  return bytes;
}

enum class Way { unsealing, sealing };

// Sealing fills in the tag, and unsealing checks it.
std::optional<std::string> transform(Way way, std::string_view key, std::string_view nonce, std::string& tag,
                                     std::string_view input) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owner(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* state = owner.get();
  std::string output(input.size(), '\0');
  int size = 0;
  const bool went_well =
      EVP_CipherInit(state, EVP_aes_256_gcm(), bytes_of(key), bytes_of(nonce), static_cast<int>(way)) == 1 &&
      EVP_CipherUpdate(state, room_in(output), &size, bytes_of(input), static_cast<int>(input.size())) == 1 &&
      (way == Way::sealing || EVP_CIPHER_CTX_ctrl(state, EVP_CTRL_GCM_SET_TAG, tag_bytes, tag.data()) == 1) &&
      EVP_CipherFinal(state, room_in(output) + size, &size) == 1 &&
      (way == Way::unsealing || EVP_CIPHER_CTX_ctrl(state, EVP_CTRL_GCM_GET_TAG, tag_bytes, tag.data()) == 1);
  return went_well ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace

std::string Cipher::seal(std::string_view bytes) {
  const std::string nonce = random_bytes(nonce_bytes);
  std::string tag(tag_bytes, '\0');
  const std::string hidden = transform(Way::sealing, key(), nonce, tag, bytes).value();
  return to_base64(nonce + tag + hidden);
}

std::optional<std::string> Cipher::unseal(std::string_view sealed) {
  const std::string whole = from_base64(sealed).value_or("");
  // A new key would only be in the way of restoring the old one.
  if (whole.size() < nonce_bytes + tag_bytes || !fs::exists(key_file_)) return std::nullopt;
  std::string tag = whole.substr(nonce_bytes, tag_bytes);
  return transform(Way::unsealing, key(), whole, tag, std::string_view(whole).substr(nonce_bytes + tag_bytes));
}

const std::string& Cipher::key() {
  const std::scoped_lock lock(mutex_);
  if (!key_.empty()) return key_;
  if (!fs::exists(key_file_)) {
    ConfinedFolder(key_file_.parent_path(), key_file_.parent_path(), ConfinedFolder::Readers::owner_only)
        .write(key_file_.filename(), random_bytes(key_bytes), false);
  }
  std::string stored = read_bytes(key_file_);
  if (stored.size() != key_bytes) {
    throw Error("HOME_UNUSABLE", "this key is damaged", {key_file_.string()},
                "restore it from a backup; or delete it, and cancel and repair any interrupted run");
  }
  return key_ = std::move(stored);
}

}  // namespace rowcall
