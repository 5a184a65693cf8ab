#include "pileup/replay/recorder.h"

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "pileup/base/log.h"
#include "replay_file.h"

namespace pileup::replay {
namespace {

constexpr std::size_t kMaxQueuedBytes = 64 << 20;
constexpr std::size_t kMaxSpareJobs = 8;

}  // namespace

enum class JobStep : std::uint8_t { kBegin, kFrame, kEnd };

struct RecorderJob {
  /// Roughly.
  std::size_t bytes() const {
    return sizeof *this + header.prelude.bytes().size() + frame.journals.bytes().size() +
           frame.cars.size() * sizeof(CarSample) + frame.props.size() * sizeof(PropSample) +
           frame.events.size() * sizeof(wire::ServerEvent);
  }

  JobStep step = JobStep::kEnd;
  std::uint64_t file = 0;  ///< Counts recordings.
  Frame frame;
  Header header;
  std::shared_ptr<const std::string> packed_level;
  std::string label;
};

class Recorder::Parts {
 public:
  Parts(std::filesystem::path folder, std::uint64_t quota_bytes)
      : folder_(std::move(folder)), quota_bytes_(quota_bytes) {}

  ~Parts() {
    end();
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

  void begin(Header header, std::shared_ptr<const std::string> packed_level, std::string label) {
    end();
    ++file_number_;
    open_ = enqueue(JobStep::kBegin, [&](RecorderJob& job) {
      job.header = std::move(header);
      job.packed_level = std::move(packed_level);
      job.label = std::move(label);
    });
  }

  bool add(Frame& frame) {
    if (open_ && (ended_file_ == file_number_ || !enqueue(JobStep::kFrame, [&](RecorderJob& job) {
                    std::swap(job.frame, frame);
                  })))
      end();
    frame.clear();
    return open_;
  }

  void end() {
    if (std::exchange(open_, false)) enqueue(JobStep::kEnd, [](RecorderJob&) {});
  }

 private:
  /// Jobs pass between lists, so that a warm tick allocates nothing.
  template <class Fill>
  bool enqueue(JobStep step, Fill fill) {
    {
      const std::lock_guard lock(mutex_);
      if (step != JobStep::kEnd && queued_bytes_ > kMaxQueuedBytes) {
        log::warn("the disk is too slow: a replay ends early");
        return false;
      }
      if (spare_.empty()) spare_.emplace_back();
      RecorderJob& job = spare_.front();
      job.step = step;
      job.file = file_number_;
      fill(job);
      queued_bytes_ += job.bytes();
      queue_.splice(queue_.end(), spare_, spare_.begin());
    }
    wake_.notify_one();
    return true;
  }

  void run() {
    std::unique_lock lock(mutex_);
    while (true) {
      wake_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      std::list<RecorderJob> taken;
      taken.splice(taken.end(), queue_, queue_.begin());
      queued_bytes_ -= taken.front().bytes();
      const bool keep = taken.front().step == JobStep::kFrame && spare_.size() < kMaxSpareJobs;
      lock.unlock();
      carry_out(taken.front());
      taken.front().frame.clear();
      if (!keep) taken.clear();
      lock.lock();
      spare_.splice(spare_.begin(), taken);
    }
  }

  void carry_out(RecorderJob& job) {
    try {
      if (job.step == JobStep::kBegin) {
        file_.emplace(folder_, quota_bytes_, job.label, job.header, *job.packed_level);
        return;
      }
      if (file_ && job.step == JobStep::kFrame && file_->add(job.frame)) return;
      if (file_ && job.step == JobStep::kEnd) file_->finish();
    } catch (const std::exception& error) {
      log::warn("recording stopped: {}", error.what());
    }
    file_.reset();
    ended_file_ = job.file;
  }

  // The caller's thread.
  bool open_ = false;
  std::uint64_t file_number_ = 0;

  // Shared.
  std::mutex mutex_;
  std::condition_variable wake_;
  std::list<RecorderJob> queue_;
  std::list<RecorderJob> spare_;
  std::size_t queued_bytes_ = 0;
  bool stopping_ = false;
  std::atomic<std::uint64_t> ended_file_{0};

  // The writing thread.
  std::filesystem::path folder_;
  std::uint64_t quota_bytes_;
  std::optional<ReplayFile> file_;
  std::thread thread_{[this] { run(); }};
};

Recorder::Recorder(std::filesystem::path folder, std::uint64_t quota_bytes)
    : parts_(std::make_unique<Parts>(std::move(folder), quota_bytes)) {}
Recorder::~Recorder() = default;

void Recorder::begin(Header header, std::shared_ptr<const std::string> packed_level,
                     std::string label) {
  parts_->begin(std::move(header), std::move(packed_level), std::move(label));
}

bool Recorder::add(Frame& frame) { return parts_->add(frame); }
void Recorder::end() { parts_->end(); }

}  // namespace pileup::replay
