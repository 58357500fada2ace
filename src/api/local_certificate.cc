#include "api/local_certificate.h"

#include <memory>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "base/error.h"
#include "base/secrecy.h"
#include "base/time.h"

namespace rowcall::api {
namespace {

constexpr long day_seconds = 86'400;

template <typename Object>
auto owned(Object* object, void (*release)(Object*)) {
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

void require(bool went_well) {
  if (!went_well) throw Error("INTERNAL_ERROR", "OpenSSL could not make a certificate for loopback");
}

bool is_usable(const LocalCertificate& files) {
  const auto certificate_file = owned(BIO_new_file(files.certificate.c_str(), "r"), BIO_free_all);
  const auto key_file = owned(BIO_new_file(files.private_key.c_str(), "r"), BIO_free_all);
  if (!certificate_file || !key_file) return false;
  const auto certificate = owned(PEM_read_bio_X509(certificate_file.get(), nullptr, nullptr, nullptr), X509_free);
  const auto key = owned(PEM_read_bio_PrivateKey(key_file.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
  std::time_t next_month = now_ms() / 1000 + 30 * day_seconds;
  return certificate && key && X509_check_private_key(certificate.get(), key.get()) == 1 &&
         X509_cmp_time(X509_get0_notAfter(certificate.get()), &next_month) > 0;
}

template <typename Write>
void save(const fs::path& file, const Write& write) {
  const auto memory = owned(BIO_new(BIO_s_mem()), BIO_free_all);
  require(memory && write(memory.get()) == 1);
  char* text = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &text);
  write_file(file, {text, static_cast<std::size_t>(size)});
}

void make(const LocalCertificate& files) {
  const auto key = owned(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const auto holder = owned(X509_new(), X509_free);
  X509* certificate = holder.get();
  require(key && certificate != nullptr);
  // A client that trusts those of several homes tells them apart by name.
  const std::string title = "Rowcall on localhost " + random_hex(4);
  X509_NAME* name = X509_get_subject_name(certificate);
  require(X509_set_version(certificate, X509_VERSION_3) == 1 &&
          ASN1_INTEGER_set_int64(X509_get_serialNumber(certificate), now_micros()) == 1 &&
          X509_gmtime_adj(X509_getm_notBefore(certificate), -day_seconds) != nullptr &&
          X509_gmtime_adj(X509_getm_notAfter(certificate), 3650 * day_seconds) != nullptr &&
          X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>(title.c_str()),
                                     -1, -1, 0) == 1 &&
          X509_set_issuer_name(certificate, name) == 1 && X509_set_pubkey(certificate, key.get()) == 1);
  for (const auto& [id, value] :
       {std::pair(NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1,IP:::1"),
        std::pair(NID_basic_constraints, "critical,CA:FALSE"), std::pair(NID_ext_key_usage, "serverAuth")}) {
    const auto extension = owned(X509V3_EXT_conf_nid(nullptr, nullptr, id, value), X509_EXTENSION_free);
    require(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
  }
  require(X509_sign(certificate, key.get(), EVP_sha256()) > 0);
  save(files.private_key,
       [&](BIO* out) { return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
  fs::permissions(files.private_key, fs::perms::owner_read | fs::perms::owner_write);
  save(files.certificate, [&](BIO* out) { return PEM_write_bio_X509(out, certificate); });
}

}  // namespace

LocalCertificate LocalCertificate::in(const fs::path& folder) {
  LocalCertificate files{folder / "localhost.pem", folder / "localhost.key"};
  if (is_usable(files)) return files;
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);
  make(files);
  return files;
}

}  // namespace rowcall::api
