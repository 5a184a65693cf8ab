#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>

#include "pileup/store/job_queue.h"
#include "pileup/store/store.h"

namespace pileup::admin {

struct WebhookOptions {
  std::string url;    ///< http or https. It may hold a secret, so it is never logged.
  std::string token;  ///< Sent as a bearer token, if set.
  int attempts = 6;
  std::chrono::milliseconds first_pause{1000};       ///< Doubles with each attempt.
  std::chrono::milliseconds longest_pause{600'000};  ///< Whatever Retry-After asks for.
};

/// Posts each round's result as JSON, from a thread of its own.
class Webhook {
 public:
  /// Throws InputError for a bad URL or token.
  explicit Webhook(WebhookOptions options);
  /// What is still waiting gets one more attempt.
  ~Webhook();

  /// Never waits.
  void post(store::StoredRound result, std::string server_name, std::string server_key);

 private:
  void deliver(const std::string& body);

  WebhookOptions options_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool closing_ = false;
  store::JobQueue queue_{"webhook", 64};
};

}  // namespace pileup::admin
