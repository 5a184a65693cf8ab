// The table is made when it is first needed and leaves the schema's version alone, so release 1.0
// can still open the file.
#include "database.h"
#include "pileup/store/store.h"

namespace pileup::store {

std::map<std::string, std::string> Store::values() {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::string> values;
  if (database_->number("SELECT count(*) FROM sqlite_schema WHERE name = 'mode_values'") == 0)
    return values;
  for (Statement row = database_->query("SELECT key, value FROM mode_values"); row.next();)
    values[row.text(0)] = row.text(1);
  return values;
}

void Store::set_values(const std::map<std::string, std::string>& values) {
  const std::lock_guard lock(mutex_);
  database_->transaction([&] {
    database_->script(
        "CREATE TABLE IF NOT EXISTS mode_values (key TEXT PRIMARY KEY, value BLOB NOT NULL)");
    for (const auto& [key, value] : values) {
      if (value.empty()) {
        database_->change("DELETE FROM mode_values WHERE key = ?", key);
      } else {
        database_->change("REPLACE INTO mode_values VALUES (?, CAST(? AS BLOB))", key, value);
      }
    }
  });
}

}  // namespace pileup::store
