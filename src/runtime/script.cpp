#include "runtime/script.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "device/accounting.h"

namespace radeonml::runtime {

void Script::Add(device::Launch launch, std::initializer_list<std::shared_ptr<const void>> used) {
  launches_.push_back(std::move(launch));
  run_.kept.insert(run_.kept.end(), used);
}

void Script::Write(const std::shared_ptr<device::Buffer>& buffer,
                   std::span<const std::byte> bytes) {
  ExpectWithin(*buffer, 0, bytes.size());
  Keep(buffer);
  for (size_t at = 0; at < bytes.size(); at += sizeof(SetWords::words)) {
    const size_t size = std::min(sizeof(SetWords::words), bytes.size() - at);
    SetWords piece{.target = buffer->address() + at,
                   .source = buffer->address(),
                   .count = static_cast<uint32_t>(size / sizeof(uint32_t))};
    std::memcpy(piece.words.data(), &bytes[at], size);
    Set(piece, /*waits=*/at == 0);
  }
}

void Script::Watch(const std::shared_ptr<device::Buffer>& buffer,
                   std::function<void(uint32_t)> report) {
  const std::shared_ptr<device::Buffer> mailbox = context_.TakeMailbox();
  std::ranges::fill(mailbox->HostView(), std::byte{0xFF});
  Keep(buffer);
  run_.checks.emplace_back([mailbox, report = std::move(report)] {
    uint32_t word = 0;
    std::memcpy(&word, mailbox->HostView().data(), sizeof word);
    report(word);
  });
  Set({.target = mailbox->address(), .source = buffer->address()}, /*waits=*/true);
}

void Script::Set(const SetWords& words, bool waits) {
  if (!set_words_) {
    set_words_ = SetWords::Compile(context_);
    Keep(set_words_);
  }
  Add(words.Launch(*set_words_, waits));
}

}  // namespace radeonml::runtime
