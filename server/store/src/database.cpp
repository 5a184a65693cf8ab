#include "database.h"

namespace pileup::store {
namespace {

constexpr int kBusyTimeoutMs = 5000;

}  // namespace

Statement::Statement(const Database& database, const char* sql) : database_(&database) {
  sqlite3_stmt* made = nullptr;
  database.check(sqlite3_prepare_v2(database.handle(), sql, -1, &made, nullptr));
  statement_.reset(made);
}

void Statement::bind(std::string_view value) {
  // A null pointer would be stored as NULL.
  database_->check(sqlite3_bind_text64(statement_.get(), ++bound_,
                                       value.empty() ? "" : value.data(), value.size(),
                                       SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(double value) {
  database_->check(sqlite3_bind_double(statement_.get(), ++bound_, value));
}

void Statement::bind_integer(std::int64_t value) {
  database_->check(sqlite3_bind_int64(statement_.get(), ++bound_, value));
}

bool Statement::next() {
  const int code = sqlite3_step(statement_.get());
  database_->check(code);
  return code == SQLITE_ROW;
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string Statement::text(int column) const {
  const unsigned char* bytes = sqlite3_column_text(statement_.get(), column);
  const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column));
  return bytes ? std::string(reinterpret_cast<const char*>(bytes), size) : "";
}

Database::Database(std::filesystem::path file) : file_(std::move(file)) {
  sqlite3* opened = nullptr;
  // An absolute path is never taken for a URI.
  const int code = sqlite3_open_v2(std::filesystem::absolute(file_).c_str(), &opened,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  handle_.reset(opened);
  check(code);
  sqlite3_busy_timeout(opened, kBusyTimeoutMs);
  // Closing must not write to a file that we have refused.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void Database::script(const std::string& sql) {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  throw DatabaseError(file_.string() + ": " + sqlite3_errmsg(handle()), code);
}

}  // namespace pileup::store
