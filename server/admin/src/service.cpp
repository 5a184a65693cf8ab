#include "pileup/admin/service.h"

#include <system_error>

#include "api.h"
#include "metrics.h"
#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::admin {
namespace {

using http::HttpRequest;
using http::HttpResponse;

constexpr std::string_view kApiPrefix = "/api/";

/// The hash is that of the one script inside index.html.
constexpr const char* kContentPolicy =
    "default-src 'self'; script-src 'self' 'sha256-Tz0GX6KpqbELkCGjL4raJZh1ud9nbPJU3FIVjdh4MW4='; "
    "img-src data:; base-uri 'none'; frame-ancestors 'none'";

struct WebFile {
  std::string_view path;
  std::string_view content;
};

constexpr WebFile kWebFiles[] = {
#include "web_files.inc"
};

const char* content_type(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  return path.ends_with(".css") ? "text/css; charset=utf-8" : "text/html; charset=utf-8";
}

HttpResponse respond(int status, const char* type, std::string_view body) {
  return {status,
          {{"Content-Type", type},
           {"Cache-Control", "no-store"},
           {"Content-Security-Policy", kContentPolicy},
           {"Cross-Origin-Resource-Policy", "same-origin"},
           {"X-Content-Type-Options", "nosniff"}},
          std::string(body)};
}

HttpResponse respond(int status, const Json& body) {
  return respond(status, "application/json", dump(body) + "\n");
}

HttpResponse refuse(int status, std::string_view why) { return respond(status, {{"error", why}}); }

/// A proxy that takes "/pileup" off a path and puts "/" in its place leaves two slashes.
std::string_view path_of(const HttpRequest& request) {
  const std::string_view path = request.path();
  return path.starts_with("//") ? path.substr(1) : path;
}

/// Browsers say where a request comes from, and a page cannot make them lie.
bool from_another_site(const HttpRequest& request) {
  if (const std::string site = request.header("sec-fetch-site"); !site.empty()) {
    return site != "same-origin" && site != "none";
  }
  // They omit that header on plain http, and a proxy may change Host. Another site's page could
  // send this one only after a CORS preflight, which is never granted.
  if (!request.header("x-requested-with").empty()) return false;
  const std::string origin = request.header("origin"), host = request.header("host");
  return !origin.empty() && origin != "http://" + host && origin != "https://" + host;
}

Json arguments_of(const HttpRequest& request) {
  if (request.method != "POST") return request.query();
  if (request.body.empty()) return Json::object();
  // The callback refuses nesting, which no route needs.
  const auto flat = [](int depth, Json::parse_event_t, Json&) {
    if (depth > 1) throw InputError("the body must be one flat JSON object");
    return true;
  };
  Json arguments = Json::parse(request.body, flat, false);
  if (!arguments.is_object()) throw InputError("the body must be a JSON object");
  return arguments;
}

HttpResponse web_file(std::string_view path) {
  if (path == "/") path = "/index.html";
  const WebFile* file = std::ranges::find(kWebFiles, path, &WebFile::path);
  if (file == std::end(kWebFiles)) return refuse(404, "there is no such page");
  return respond(200, content_type(path), file->content);
}

}  // namespace

Service::Service(const transport::Address& address, std::string token, Backend backend)
    : backend_(std::move(backend)), token_(std::move(token)) {
  try {
    http_.emplace(address,
                  http::HttpHandlers{
                      [this](const HttpRequest& request) { return answer_at_once(request); },
                      [this](const HttpRequest& request) { return answer_on_worker(request); }});
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot serve admin on {}: {}", address.text(), error.code().message()));
  }
}

void Service::set_token(std::string token) {
  const std::lock_guard lock(token_mutex_);
  token_ = std::move(token);
}

bool Service::has_token(const HttpRequest& request) {
  const std::lock_guard lock(token_mutex_);
  return transport::secrets_equal(request.header("authorization"), "Bearer " + token_);
}

std::optional<HttpResponse> Service::answer_at_once(const HttpRequest& request) {
  const std::string_view path = path_of(request);
  if (path.starts_with(kApiPrefix)) {
    if (from_another_site(request)) return refuse(403, "other sites' pages may not use the API");
    if (has_token(request)) return std::nullopt;
    log::warn("admin: a request without the right token was refused");
    HttpResponse response = refuse(401, "send the admin token as 'Authorization: Bearer TOKEN'");
    response.headers["WWW-Authenticate"] = "Bearer";
    return response;
  }
  if (request.method != "GET" && request.method != "HEAD")
    return refuse(405, "this takes only GET");
  if (path == "/metrics") return std::nullopt;
  if (path != "/healthz") return web_file(path);
  return backend_.handle.last_status().healthy ? respond(200, "text/plain", kHealthyText)
                                               : respond(503, "text/plain", kStuckText);
}

HttpResponse Service::answer_on_worker(const HttpRequest& request) {
  const std::string_view path = path_of(request);
  try {
    if (path == "/metrics") {
      return respond(200, "text/plain; version=0.0.4", metrics_text(backend_.handle.status()));
    }
    const auto route =
        std::ranges::find(api_routes(), path.substr(kApiPrefix.size()), &ApiRoute::name);
    if (route == api_routes().end()) return refuse(404, "there is no such route");
    if (route->method != request.method) {
      return refuse(405, fmt::format("this takes only {}", route->method));
    }
    return respond(200, call_route(*route, backend_, arguments_of(request)));
  } catch (const InputError& error) {
    return refuse(400, error.what());
  } catch (const NeedsConfirmation& error) {
    return refuse(409, error.what());
  } catch (const Unavailable& error) {
    return refuse(503, error.what());
  } catch (const std::exception& error) {
    log::error("admin: {}: {}", path, error.what());
    return refuse(500, error.what());
  }
}

}  // namespace pileup::admin
