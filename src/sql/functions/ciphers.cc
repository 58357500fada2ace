// AES. A result is the initial vector, the cipher text and, for GCM, the tag.
#include <memory>

#include <fmt/format.h>
#include <openssl/evp.h>

#include "base/secrecy.h"
#include "base/text.h"
#include "sql/functions/groups.h"

namespace rowcall::sql {
namespace {

constexpr int tag_size = 16;

const unsigned char* raw(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }

class Cipher {
 public:
  // The key, the mode and the padding follow the text.
  Cipher(const Inputs& in, std::size_t extra_index)
      : key_(in[1].text),
        mode_(in.size() > 2 ? to_upper(in[2].text) : "GCM"),
        extra_(in.size() > extra_index ? in[extra_index].text : "") {
    if (key_.size() != 16 && key_.size() != 24 && key_.size() != 32)
      throw Error("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH", "An AES key has 16, 24 or 32 bytes.");
    const std::string padding = in.size() > 3 ? to_upper(in[3].text) : "DEFAULT";
    if ((!is_gcm() && mode_ != "CBC" && mode_ != "ECB") ||
        (padding != "DEFAULT" && padding != (is_gcm() ? "NONE" : "PKCS")))
      throw Error("UNSUPPORTED_FEATURE.AES_MODE", "AES takes ECB or CBC with the padding PKCS, or GCM with NONE.");
    if (!is_gcm() && !extra_.empty())
      throw Error("UNSUPPORTED_FEATURE.AES_MODE_AAD", "Only GCM takes additional data.");
  }

  bool is_gcm() const { return mode_ == "GCM"; }
  std::size_t vector_size() const { return is_gcm() ? 12 : mode_ == "CBC" ? 16 : 0; }

  std::string apply(bool encrypts, std::string_view vector, std::string_view text, std::string tag) const {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* context = owner.get();
    const EVP_CIPHER* cipher = EVP_get_cipherbyname(fmt::format("AES-{}-{}", key_.size() * 8, mode_).c_str());
    std::string result(text.size() + EVP_MAX_BLOCK_LENGTH, '\0');
    auto* out = reinterpret_cast<unsigned char*>(result.data());
    int size = 0;
    int last = 0;
    const auto exchange_tag = [&](int command) {
      return !is_gcm() || EVP_CIPHER_CTX_ctrl(context, command, tag_size, tag.data()) == 1;
    };
    const bool succeeded =
        EVP_CipherInit_ex(context, cipher, nullptr, raw(key_), raw(vector), encrypts ? 1 : 0) == 1 &&
        (extra_.empty() ||
         EVP_CipherUpdate(context, nullptr, &size, raw(extra_), static_cast<int>(extra_.size())) == 1) &&
        EVP_CipherUpdate(context, out, &size, raw(text), static_cast<int>(text.size())) == 1 &&
        (encrypts || exchange_tag(EVP_CTRL_GCM_SET_TAG)) && EVP_CipherFinal_ex(context, out + size, &last) == 1 &&
        (!encrypts || exchange_tag(EVP_CTRL_GCM_GET_TAG));
    if (!succeeded) throw undecipherable();
    result.resize(size + last);
    return encrypts ? result + tag : result;
  }

  static Error undecipherable() {
    return {"INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "The bytes were not encrypted with this key and mode."};
  }

 private:
  std::string key_;
  std::string mode_;
  std::string extra_;
};

Value encrypt(const Inputs& in) {
  const Cipher cipher(in, 5);
  const bool has_vector = in.size() > 4 && !in[4].text.empty();
  const std::string vector = has_vector ? in[4].text : from_hex(random_hex(cipher.vector_size()));
  if (vector.size() != cipher.vector_size()) {
    throw Error(cipher.vector_size() == 0 ? "UNSUPPORTED_FEATURE.AES_MODE_IV" : "INVALID_PARAMETER_VALUE.AES_IV_LENGTH",
                fmt::format("The initial vector of this mode has {} bytes.", cipher.vector_size()));
  }
  return Value::of_text(vector +
                        cipher.apply(true, vector, in[0].text, std::string(cipher.is_gcm() ? tag_size : 0, '\0')));
}

Value decrypt(const Inputs& in) {
  const Cipher cipher(in, 4);
  const std::string_view whole = in[0].text;
  const std::size_t head = cipher.vector_size();
  const std::size_t tail = cipher.is_gcm() ? tag_size : 0;
  if (whole.size() < head + tail) throw Cipher::undecipherable();
  if (whole.size() == head) return Value::of_text("");
  return Value::of_text(cipher.apply(false, whole.substr(0, head), whole.substr(head, whole.size() - head - tail),
                                     std::string(whole.substr(whole.size() - tail))));
}

}  // namespace

Functions cipher_functions() {
  constexpr std::string_view decrypting = "binary binary string? string? binary? -> binary";
  return {
      // Each row gets an initial vector of its own.
      {"aes_encrypt", "binary binary string? string? binary? binary? -> binary", encrypt, {.is_volatile = true}},
      {"aes_decrypt", decrypting, decrypt},
      {"try_aes_decrypt", decrypting, or_null<decrypt>},
  };
}

}  // namespace rowcall::sql
