#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

// Thrift's binary protocol over strings.
namespace rowcall::api {

using Protocol = apache::thrift::protocol::TProtocol;

// It borrows the bytes. A list's items are made before they are read, so a few bytes could ask for much memory.
inline std::shared_ptr<Protocol> reader_of(std::string& bytes, int list_items_max) {
  namespace thrift = apache::thrift;
  constexpr int depth_max = 16;
  const auto limits = std::make_shared<thrift::TConfiguration>(INT32_MAX, INT32_MAX, depth_max);
  const auto buffer = std::make_shared<thrift::transport::TMemoryBuffer>(
      reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size(), thrift::transport::TMemoryBuffer::OBSERVE, limits);
  return std::make_shared<thrift::protocol::TBinaryProtocol>(buffer, bytes.size(), list_items_max, true, true);
}

// It appends to the bytes. TMemoryBuffer could only give a copy of a large answer.
inline std::shared_ptr<Protocol> writer_to(std::string& bytes) {
  class Appending : public apache::thrift::transport::TTransport {
   public:
    explicit Appending(std::string& target) : target_(target) {}
    void write_virt(const std::uint8_t* start, std::uint32_t size) override {
      target_.append(reinterpret_cast<const char*>(start), size);
    }

   private:
    std::string& target_;
  };
  return std::make_shared<apache::thrift::protocol::TBinaryProtocol>(std::make_shared<Appending>(bytes));
}

}  // namespace rowcall::api
