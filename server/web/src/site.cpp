#include "site.h"

#include "pileup/base/files.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "pileup/transport/keys.h"

namespace pileup::web {
namespace {

constexpr std::size_t kMaxSiteFileBytes = 64 << 20;

std::string type_of_file(std::string_view name) {
  for (const auto& [ending, type] : {std::pair{".html", "text/html; charset=utf-8"},
                                     {".css", "text/css; charset=utf-8"},
                                     {".js", "text/javascript; charset=utf-8"},
                                     {".json", "application/json"},
                                     {".svg", "image/svg+xml"},
                                     {".wasm", "application/wasm"}}) {
    if (name.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

http::HttpResponse plain_answer(int status, const std::string& text) {
  return {status, {{"Content-Type", "text/plain"}}, text + "\n"};
}

}  // namespace

WebSite::WebSite(const std::filesystem::path& folder) {
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() == ".gz") continue;
    const std::filesystem::path packed = file.string() + ".gz";
    add(file.filename(), read_file(file, kMaxSiteFileBytes),
        exists(packed) ? read_file(packed, kMaxSiteFileBytes) : "");
  }
}

void WebSite::add(const std::string& name, std::string content, std::string compressed) {
  std::string tag = "W/\"" + transport::PublicKey{transport::sha256(content)}.text() + '"';
  files_[name] = {std::move(content), std::move(compressed), std::move(tag)};
}

http::HttpResponse WebSite::answer(const http::HttpRequest& request) const {
  if (request.method != "GET" && request.method != "HEAD")
    return plain_answer(405, "This takes only GET.");
  std::string_view name = trimmed(request.path(), "/");
  if (name.empty()) name = "index.html";
  const auto found = files_.find(name);
  if (found == files_.end()) return plain_answer(404, "There is no such page.");
  const SiteFile& file = found->second;

  // The browser keeps each file, and asks whether it has changed: the client must match the server.
  http::HttpResponse response{
      .headers = {
          {"Content-Type", type_of_file(name)},
          {"Cache-Control", "no-cache"},
          {"ETag", file.tag},
          {"Vary", "Accept-Encoding"},
          {"X-Uncompressed-Length", std::to_string(file.content.size())},
          {"X-Content-Type-Options", "nosniff"},
          {"Referrer-Policy", "no-referrer"},
          {"Content-Security-Policy",
           "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:; "
           "connect-src 'self' ws: wss:; base-uri 'none'; form-action 'none'"}}};
  if (request.header("if-none-match").find(file.tag) != std::string::npos) {
    response.status = 304;
  } else if (!file.compressed.empty() &&
             request.header("accept-encoding").find("gzip") != std::string::npos) {
    response.headers["Content-Encoding"] = "gzip";
    response.file = file.compressed;
  } else {
    response.file = file.content;
  }
  return response;
}

bool is_from_another_host(const http::HttpRequest& request) {
  const std::string origin = request.header("origin");
  if (origin.empty()) return false;
  const auto host_of = [](std::string_view text) {
    return lower_case(transport::split_host_port(text).host);
  };
  const std::string forwarded = request.header("x-forwarded-host");
  try {
    return host_of(origin.substr(origin.rfind('/') + 1)) !=
           host_of(forwarded.empty() ? request.header("host") : forwarded);
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace pileup::web
