// Just enough C++ around SQLite.
#pragma once

#include <sqlite3.h>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pileup::store {

class DatabaseError : public std::runtime_error {
 public:
  DatabaseError(const std::string& message, int sqlite_code)
      : std::runtime_error(message), code(sqlite_code) {}
  int code;
};

class Database;

class Statement {
 public:
  Statement(const Database& database, const char* sql);

  void bind(std::string_view value);
  void bind(double value);
  void bind(std::integral auto value) { bind_integer(static_cast<std::int64_t>(value)); }

  /// Runs to the next row; false when there are no more.
  bool next();
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string text(int column) const;

 private:
  void bind_integer(std::int64_t value);

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
  int bound_ = 0;
};

class Database {
 public:
  explicit Database(std::filesystem::path file);

  /// `values` fill the statement's parameters, in order.
  template <class... Values>
  Statement query(const char* sql, const Values&... values) const {
    Statement statement(*this, sql);
    (statement.bind(values), ...);
    return statement;
  }

  /// Returns the number of rows changed.
  template <class... Values>
  int change(const char* sql, const Values&... values) {
    query(sql, values...).next();
    return sqlite3_changes(handle());
  }

  /// The first column of the first row, or 0.
  template <class... Values>
  std::int64_t number(const char* sql, const Values&... values) const {
    Statement statement = query(sql, values...);
    return statement.next() ? statement.integer(0) : 0;
  }

  void script(const std::string& sql);

  /// All that `work` writes is kept, or none of it.
  template <class Work>
  void transaction(const Work& work) {
    script("BEGIN IMMEDIATE");
    try {
      work();
      script("COMMIT");
    } catch (...) {
      sqlite3_exec(handle(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

  /// Throws DatabaseError unless `code` is a success.
  void check(int code) const;
  sqlite3* handle() const { return handle_.get(); }

 private:
  std::filesystem::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace pileup::store
