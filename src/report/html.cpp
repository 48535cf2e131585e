#include "report/html.h"

#include <spdlog/fmt/fmt.h>

#include "base/text.h"

namespace cognate::report {

std::string escaped(std::string_view text) {
  std::string html;
  while (!text.empty()) {
    const std::string_view letter = text.substr(0, std::max<size_t>(1, utf8_character_length(text)));
    text.remove_prefix(letter.size());
    if (letter == "\r") continue;
    html += letter == "&"                      ? "&amp;"
            : letter == "<"                    ? "&lt;"
            : letter == ">"                    ? "&gt;"
            : letter == "\""                   ? "&quot;"
            : letter == "\n" || letter == "\t" ? std::string(letter)
                                               : printable(letter);
  }
  return html;
}

std::string make_document(std::string_view title, std::string_view style, std::string_view body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} - Cognate</title>
<style>
{}</style>
</head>
<body>
{}</body>
</html>
)",
                     escaped(title), style, body);
}

}  // namespace cognate::report
