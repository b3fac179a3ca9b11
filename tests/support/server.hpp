// Queries to the server that scripts/with-postgres runs.
#pragma once

#include <doctest/doctest.h>
#include <libpq-fe.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "support/buffers.hpp"

namespace pglz::test {

using Rows = std::vector<std::vector<Buffer>>;
using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;

inline PGconn* connection() {
  REQUIRE_MESSAGE(std::getenv("PGSCRATCH") != nullptr, "run this through scripts/with-postgres");
  static const std::unique_ptr<PGconn, decltype(&PQfinish)> server(
      PQconnectdb("options='-c client_min_messages=warning'"), PQfinish);
  REQUIRE_MESSAGE(PQstatus(server.get()) == CONNECTION_OK,
                  std::string(PQerrorMessage(server.get())));
  return server.get();
}

/// The parameter and the fields are in binary format.
inline Rows query(const std::string& sql, const Buffer* parameter = nullptr) {
  const std::string bytes = parameter ? std::string(parameter->begin(), parameter->end()) : "";
  const char* value = bytes.c_str();
  const int size = static_cast<int>(bytes.size());
  const int binary = 1;
  const Reply reply(PQexecParams(connection(), sql.c_str(), parameter ? 1 : 0, nullptr, &value,
                                 &size, &binary, binary),
                    PQclear);
  REQUIRE_MESSAGE(std::string(PQresultErrorMessage(reply.get())) == std::string(), sql);
  Rows rows(PQntuples(reply.get()));
  for (int row = 0; row < PQntuples(reply.get()); ++row) {
    for (int column = 0; column < PQnfields(reply.get()); ++column) {
      const char* field = PQgetvalue(reply.get(), row, column);
      rows[row].emplace_back(field, field + PQgetlength(reply.get(), row, column));
    }
  }
  return rows;
}

inline std::string ask(const std::string& expression) {
  const Buffer text = query("SELECT (" + expression + ")::text").at(0).at(0);
  return {text.begin(), text.end()};
}

inline bool server_offers(const std::string& setting, const std::string& value) {
  return ask("SELECT '" + value +
             "' = ANY (coalesce(enumvals, '{}')) FROM pg_settings WHERE name = '" + setting +
             "'") == "true";
}

}  // namespace pglz::test
