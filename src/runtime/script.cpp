#include "runtime/script.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "codegen/template.h"
#include "device/launches.h"

namespace radeonml::runtime {

/// As in set_words.k. It fills the 128 bytes that every device can carry.
struct Script::Words {
  uint64_t target = 0;
  uint64_t source = 0;  ///< Always readable: lavapipe makes a uniform load in a branch not taken.
  uint32_t count = 0;
  std::array<uint32_t, 27> words{};
};

void Script::Add(device::Launch launch, std::initializer_list<std::shared_ptr<const void>> used) {
  launches_.push_back(std::move(launch));
  run_.kept.insert(run_.kept.end(), used);
}

void Script::Write(const std::shared_ptr<device::Buffer>& buffer,
                   std::span<const std::byte> bytes) {
  ExpectWithin(*buffer, 0, bytes.size());
  Keep(buffer);
  for (size_t at = 0; at < bytes.size(); at += sizeof(Words::words)) {
    const size_t size = std::min(sizeof(Words::words), bytes.size() - at);
    Words piece{.target = buffer->address() + at,
                .source = buffer->address(),
                .count = static_cast<uint32_t>(size / sizeof(uint32_t))};
    std::memcpy(piece.words.data(), &bytes[at], size);
    SetWords(piece, /*waits=*/at == 0);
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
  SetWords({.target = mailbox->address(), .source = buffer->address()}, /*waits=*/true);
}

void Script::SetWords(const Words& words, bool waits) {
  if (!set_words_) {
    const device::KernelSource source{
        codegen::Template("set_words.k").Set("words", words.words.size()).Text(), sizeof words, 1};
    set_words_ = context_.Compile({&source, 1}).front();
    Keep(set_words_);
  }
  Add({set_words_.get(), 1, device::BytesOf(words), waits});
}

}  // namespace radeonml::runtime
