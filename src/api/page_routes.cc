// The web UI's own files, and the examples that it offers. Both lie beside the executable.
#include <fmt/format.h>

#include "api/routes.h"
#include "base/installation.h"
#include "base/secrecy.h"
#include "service/saved/examples.h"

namespace rowcall::api {
namespace {

// Every address of the UI gives the same document, whose script reads the address.
Response show_page(const Call& /*call*/) {
  // The code editor writes its own style sheet, which the nonce admits.
  constexpr std::string_view placeholder = "STYLE_NONCE";
  const std::string nonce = random_hex(16);
  std::string page = read_bytes(installed("web/index.html"));
  page.replace(page.find(placeholder), placeholder.size(), nonce);
  Response response(std::move(page), "text/html; charset=utf-8");
  response.headers.emplace_back(
      "Content-Security-Policy",
      fmt::format(
          "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self' data:; frame-src 'self'; "
          "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
          "frame-ancestors 'none'; require-trusted-types-for 'script'",
          nonce));
  return response;
}

// What displayHTML shows is written into this page, which has no origin and can load nothing. It is a page of its
// own since a frame with inline content would inherit the policy of the UI.
Response show_frame(const Call& /*call*/) {
  Response response(read_bytes(installed("web/frame.html")), "text/html; charset=utf-8");
  response.headers.emplace_back("Content-Security-Policy",
                                "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
                                "style-src 'unsafe-inline'; img-src data: blob:; font-src data:; media-src data:; "
                                "base-uri 'none'; form-action 'none'; frame-ancestors 'self'");
  return response;
}

Response show_asset(const Call& call) {
  static const TextMap types{{".js", "text/javascript"}, {".css", "text/css"},   {".svg", "image/svg+xml"},
                             {".woff2", "font/woff2"},   {".woff", "font/woff"}, {".txt", "text/plain; charset=utf-8"}};
  const std::string& name = call.path.at("name");
  const fs::path file = installed("web/assets") / name;
  const auto type = types.find(file.extension().string());
  std::error_code too_long;
  if (type == types.end() || printable(name) != name || !fs::is_regular_file(file, too_long))
    throw not_found("there is no such file");
  const fs::path packed = file.string() + ".gz";
  const bool packs = call.request.header("accept-encoding").find("gzip") != std::string::npos && fs::exists(packed);
  Response response(read_bytes(packs ? packed : file), type->second);
  // A file's name holds a hash of its content.
  response.headers = {{"Cache-Control", "public, max-age=31536000, immutable"}, {"Vary", "Accept-Encoding"}};
  if (packs) response.headers.emplace_back("Content-Encoding", "gzip");
  return response;
}

Response load_examples(const Call& call) {
  service::Service& service = call.site.service;
  return Json{{"job_ids", service::load_examples(service.home(), service.warehouse(), service.jobs(),
                                                 installed("examples"), call.site.stopping.get_token())}};
}

}  // namespace

Routes page_routes() {
  Routes routes{{"GET", "/", Access::open, show_page},
                {"GET", "/frame", Access::open, show_frame},
                {"GET", "/assets/{name}", Access::open, show_asset},
                {"POST", own("/examples"), Access::full, load_examples}};
  for (const std::string section :
       {"/jobs", "/runs", "/sql", "/tables", "/catalog", "/workspace", "/notebook", "/team"}) {
    routes.push_back({"GET", section, Access::open, show_page});
    routes.push_back({"GET", section + "/{rest...}", Access::open, show_page});
  }
  return routes;
}

}  // namespace rowcall::api
