#include "augment/names.h"

#include <array>
#include <string_view>

namespace cognate::augment {
namespace {

// clang-format off
constexpr auto kWords = std::to_array<std::string_view>({
    "action", "active", "add", "after", "all", "amount", "anchor", "angle", "answer", "api", "app", "area", "arg",
    "args", "array", "attr", "attribute", "auth", "back", "base", "batch", "before", "begin", "best", "binding",
    "bit", "block", "body", "border", "bottom", "bound", "box", "branch", "browser", "buffer", "build", "bundle",
    "button", "byte", "cache", "call", "callback", "canvas", "cb", "cell", "center", "chain", "change", "channel",
    "char", "chart", "check", "child", "children", "chunk", "clean", "click", "client", "clone", "close", "cls",
    "code", "col", "collection", "color", "column", "command", "comment", "complete", "config", "conn", "connection",
    "container", "content", "context", "control", "cookie", "copy", "count", "counter", "create", "ctx", "current",
    "cursor", "data", "date", "day", "db", "def", "deferred", "delay", "delta", "depth", "desc", "dest", "dialog",
    "diff", "dir", "direction", "doc", "dom", "domain", "done", "down", "drag", "duration", "edge", "editor", "el",
    "elem", "element", "empty", "enabled", "end", "engine", "entry", "env", "err", "error", "event", "evt", "exists",
    "expected", "expr", "ext", "factory", "fail", "field", "file", "filename", "filter", "first", "flag", "fn",
    "focus", "folder", "font", "form", "format", "found", "frame", "full", "func", "graph", "grid", "group", "handle",
    "handler", "hash", "head", "header", "height", "hidden", "history", "host", "html", "icon", "id", "idx", "image",
    "img", "index", "info", "init", "inner", "input", "instance", "interval", "is", "item", "items", "iter", "job",
    "json", "key", "keys", "kind", "label", "lang", "last", "layer", "layout", "left", "len", "length", "level",
    "limit", "line", "lines", "link", "list", "listener", "load", "loader", "local", "location", "lock", "log",
    "loop", "main", "manager", "map", "margin", "marker", "mask", "match", "matrix", "max", "me", "member", "menu",
    "message", "meta", "method", "min", "mode", "model", "module", "mouse", "move", "msg", "name", "names", "next",
    "node", "nodes", "normal", "note", "now", "num", "number", "obj", "object", "offset", "old", "on", "open",
    "option", "options", "opts", "order", "origin", "outer", "output", "owner", "page", "pair", "panel", "param",
    "params", "parent", "parse", "parser", "part", "parts", "path", "pattern", "payload", "pending", "player",
    "plugin", "point", "pool", "port", "pos", "position", "post", "prefix", "prev", "promise", "prop", "property",
    "props", "provider", "query", "queue", "range", "rate", "raw", "reader", "ready", "reason", "record", "rect",
    "ref", "regex", "region", "remote", "remove", "render", "reply", "req", "request", "res", "resource", "response",
    "rest", "result", "results", "ret", "right", "role", "root", "route", "row", "rows", "rule", "run", "save",
    "scale", "schema", "scope", "score", "screen", "scroll", "search", "section", "selected", "selection", "selector",
    "self", "send", "server", "service", "session", "settings", "shape", "show", "signal", "size", "slot", "socket",
    "sort", "source", "span", "spec", "speed", "src", "stack", "start", "stat", "state", "status", "step", "stop",
    "store", "str", "stream", "string", "style", "sub", "success", "suffix", "sum", "tab", "table", "tag", "target",
    "task", "temp", "template", "term", "test", "text", "that", "tile", "time", "timeout", "timer", "title", "tmp",
    "to", "token", "top", "total", "track", "tree", "type", "unit", "update", "uri", "url", "user", "val", "valid",
    "value", "values", "vector", "version", "view", "visible", "weight", "widget", "width", "word", "worker",
    "wrapper", "writer", "zone",
});
// clang-format on

}  // namespace

std::string plausible_name(Random& random, bool snake_case) {
  std::string name(random.pick(kWords));
  while (random.chance(0.35)) {
    const std::string_view word = random.pick(kWords);
    if (snake_case) name += '_';
    name += snake_case ? word[0] : static_cast<char>(word[0] - 'a' + 'A');
    name += word.substr(1);
  }
  return name;
}

}  // namespace cognate::augment
