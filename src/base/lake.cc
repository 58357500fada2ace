#include "base/lake.h"

#include <mutex>

#include "base/installation.h"
#include "base/loaded_library.h"

namespace rowcall {
namespace {

using Sink = void (*)(void* target, const char* bytes, std::size_t size);

struct Call {
  const LakeFiles& files;
  std::mutex mutex;
  std::exception_ptr failure;
};

int serve(void* context, const char* request, const char* bytes, std::size_t size, Sink sink, void* target) {
  Call& call = *static_cast<Call*>(context);
  try {
    const std::string reply = call.files(Json::parse(request), {bytes, size});
    sink(target, reply.data(), reply.size());
    return 0;
  } catch (const std::exception& exception) {
    const std::string code = problem_of(exception).code;
    if (code == "PATH_NOT_FOUND" || code == "PATH_ALREADY_EXISTS") return code == "PATH_NOT_FOUND" ? 1 : 2;
    const std::scoped_lock lock(call.mutex);
    call.failure = std::current_exception();
    return 3;
  }
}

using Entry = void (*)(const char* request, decltype(&serve), void* context, Sink, void* target);

}  // namespace

Json call_lake(const Json& request, const LakeFiles& files) {
  static const Entry entry =
      reinterpret_cast<Entry>(library_function(installed("librowcall_lake.so").c_str(), "rowcall_lake"));
  Call call{files};
  std::string text;
  const Sink keep = [](void* target, const char* bytes, std::size_t size) {
    static_cast<std::string*>(target)->append(bytes, size);
  };
  entry(to_text(request).c_str(), serve, &call, keep, &text);
  Json reply = Json::parse(text);
  if (reply.contains("ok")) return std::move(reply["ok"]);
  if (call.failure) std::rethrow_exception(call.failure);
  const Json& kind = reply["kind"];
  throw Error(kind == "missing"  ? "PATH_NOT_FOUND"
              : kind == "exists" ? "PATH_ALREADY_EXISTS"
              : kind == "denied" ? "PERMISSION_DENIED"
                                 : "IO_ERROR",
              reply["error"].get<std::string>());
}

}  // namespace rowcall
