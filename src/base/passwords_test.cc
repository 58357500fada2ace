#include "base/passwords.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace rowcall {
namespace {

// What lies between < and > is to be masked.
void expect_masked(std::string_view marked) {
  std::string given, wanted;
  for (const std::string& part : split(marked, '<')) {
    const std::size_t end = part.find('>');
    given += end == std::string::npos ? part : part.substr(0, end) + part.substr(end + 1);
    wanted += end == std::string::npos ? part : "[REDACTED]" + part.substr(end + 1);
  }
  EXPECT_EQ(without_passwords(given), wanted);
}

TEST(Passwords, AreMaskedInTheUrlsOfDatabases) {
  for (const char* text :
       {R"(jdbc:postgresql://h:1/d?user=a@b&password=<x%26y>&ssl=true and more)",
        R"(url = "jdbc:postgresql://h/d?password=<it's a/b>" + rest)",
        R"('jdbc:sqlserver://h;password=<{a;b}}c}>;x=1')",
        R"(at jdbc:sqlserver://h;user=a;password=<top secret>;x=1 today)", R"(jdbc:mysql://h/d?password=<x> is wrong)",
        R"(postgresql://a:<ab/c@d>@h/d)", R"(jdbc:mysql://address=(host=h)(password=<x>)/d)",
        R"(jdbc:db2://h:5000/d:password=<x>;)", R"(jdbc:oracle:thin:scott/<x>@h:1521:d)",
        R"({"a":"{\"url\":\"jdbc:mysql://h?password=<x\\y>\"}","b":"jdbc:mysql://h?password=<z>\nnext"})"})
    expect_masked(text);
}

TEST(Passwords, AreMaskedInOptions) {
  for (const char* text :
       {R"(.option("password", "<a\"b>").load())", R"({'user': 'a', 'password': '<x>'})", R"(jdbcPassword = "<x>")",
        R"(options(user="a", password="<x>"))", R"(p["password"] = '<x>')",
        R"(OPTIONS (user 'a' password '<it''s>', port 1))", "OPTIONS (\n  password '<never closed>"})
    expect_masked(text);
}

TEST(Passwords, OtherTextStaysAsItIs) {
  for (const char* text : {"WHERE must_reset_password = 'Y'", R"({"label": "Password:", "next": "kept"})",
                           R"(["password", "email"])", "https://example.com/?forgot_password=true,42",
                           R"(secrets.get("shop", "password"), "x")", "password secret('a', 'b')", "jdbc:mysql:\\"})
    expect_masked(text);
}

}  // namespace
}  // namespace rowcall
