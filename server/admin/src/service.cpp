#include "pileup/admin/service.h"

#include "api.h"
#include "http_server.h"
#include "metrics.h"
#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::admin {
namespace {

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

void answer(httplib::Response& response, int status, const Json& body) {
  response.status = status;
  response.set_content(dump(body) + "\n", "application/json");
}

void refuse(httplib::Response& response, int status, std::string_view why) {
  answer(response, status, {{"error", why}});
}

/// Browsers say where a request comes from, and a page cannot make them lie.
bool from_another_site(const httplib::Request& request) {
  if (request.has_header("Sec-Fetch-Site")) {
    const std::string site = request.get_header_value("Sec-Fetch-Site");
    return site != "same-origin" && site != "none";
  }
  const std::string origin = request.get_header_value("Origin");
  const std::string host = request.get_header_value("Host");
  return !origin.empty() && origin != "http://" + host && origin != "https://" + host;
}

Json arguments_of(const httplib::Request& request) {
  Json arguments = Json::object();
  if (request.method != "POST") {
    for (const auto& [name, value] : request.params) arguments[name] = value;
  } else if (!request.body.empty()) {
    // The callback refuses nesting, which no route needs.
    const auto flat = [](int depth, Json::parse_event_t, Json&) {
      if (depth > 1) throw InputError("the body must be one flat JSON object");
      return true;
    };
    arguments = Json::parse(request.body, flat, false);
    if (!arguments.is_object()) throw InputError("the body must be a JSON object");
  }
  return arguments;
}

}  // namespace

struct Service::Impl {
  Impl(const transport::Address& address, std::string first_token, Backend given)
      : backend(std::move(given)), token(std::move(first_token)), http(address) {}

  bool has_token(const httplib::Request& request) {
    const std::lock_guard lock(token_mutex);
    return transport::secrets_equal(request.get_header_value("Authorization"), "Bearer " + token);
  }

  /// Runs before the body is read. True if it has answered.
  bool screen(const httplib::Request& request, httplib::Response& response) {
    if (!request.path.starts_with("/api/")) {
      serve_public(request, response);
    } else if (from_another_site(request)) {
      refuse(response, 403, "other sites' pages may not use the API");
    } else if (!has_token(request)) {
      log::warn("admin: a request without the right token was refused");
      response.set_header("WWW-Authenticate", "Bearer");
      refuse(response, 401, "send the admin token as 'Authorization: Bearer TOKEN'");
    } else if (request.path.size() > 64) {
      refuse(response, 404, "there is no such route");
    } else if (request.method != "GET" && request.method != "POST") {
      refuse(response, 405, "the API takes GET and POST");
    } else {
      return false;
    }
    return true;
  }

  void serve_public(const httplib::Request& request, httplib::Response& response) {
    const std::string path = request.path == "/" ? "/index.html" : request.path;
    const WebFile* file = std::ranges::find(kWebFiles, path, &WebFile::path);
    response.status = 200;
    if (request.method != "GET" && request.method != "HEAD") {
      refuse(response, 405, "this takes only GET");
    } else if (path == "/healthz") {
      const bool healthy = backend.handle.last_status().healthy;
      response.status = healthy ? 200 : 503;
      response.set_content(healthy ? "ok\n" : "the tick is stuck\n", "text/plain");
    } else if (path == "/metrics") {
      response.set_content(metrics_text(backend.handle.status()), "text/plain; version=0.0.4");
    } else if (file != std::end(kWebFiles)) {
      response.set_content(file->content.data(), file->content.size(), content_type(path));
    } else {
      refuse(response, 404, "there is no such page");
    }
  }

  void serve_api(const httplib::Request& request, httplib::Response& response) {
    const auto route = std::ranges::find(api_routes(), request.path.substr(5), &ApiRoute::name);
    if (route == api_routes().end()) return refuse(response, 404, "there is no such route");
    if (route->method != request.method) {
      return refuse(response, 405, fmt::format("this takes only {}", route->method));
    }
    try {
      answer(response, 200, call_route(*route, backend, arguments_of(request)));
    } catch (const InputError& error) {
      refuse(response, 400, error.what());
    } catch (const Unavailable& error) {
      refuse(response, 503, error.what());
    } catch (const std::exception& error) {
      log::error("admin: {}: {}", route->name, error.what());
      refuse(response, 500, error.what());
    }
  }

  Backend backend;
  std::mutex token_mutex;
  std::string token;
  HttpServer http;
};

Service::Service(const transport::Address& address, std::string token, Backend backend)
    : impl_(std::make_unique<Impl>(address, std::move(token), std::move(backend))) {
  HttpServer& http = impl_->http;
  http.set_default_headers({
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy",
       "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
  });
  http.set_pre_routing_handler([impl = impl_.get()](const auto& request, auto& response) {
    return impl->screen(request, response) ? HttpServer::HandlerResponse::Handled
                                           : HttpServer::HandlerResponse::Unhandled;
  });
  const HttpServer::Handler api = [impl = impl_.get()](const auto& request, auto& response) {
    impl->serve_api(request, response);
  };
  http.Get("/api/.*", api).Post("/api/.*", api);
  http.start();
}

Service::~Service() = default;

const transport::Address& Service::address() const { return impl_->http.address(); }

void Service::set_token(std::string token) {
  const std::lock_guard lock(impl_->token_mutex);
  impl_->token = std::move(token);
}

}  // namespace pileup::admin
