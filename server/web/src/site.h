#pragma once

#include <filesystem>

#include "pileup/http/message.h"

namespace pileup::web {

/// The players' page: files held in memory, so that no request reaches the disk.
class WebSite {
 public:
  /// A file NAME.gz is the compressed form of NAME. Throws InputError.
  explicit WebSite(const std::filesystem::path& folder);

  void add(const std::string& name, std::string content, std::string compressed = {});
  /// The answer points into this.
  http::HttpResponse answer(const http::HttpRequest& request) const;

 private:
  struct SiteFile {
    std::string content, compressed, tag;
  };
  std::map<std::string, SiteFile, std::less<>> files_;
};

/// Whether a page of another host made the request. It must not reach a server through its visitor.
bool is_from_another_host(const http::HttpRequest& request);

}  // namespace pileup::web
