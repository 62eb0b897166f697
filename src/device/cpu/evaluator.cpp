#include "device/cpu/evaluator.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/cancellation.h"
#include "base/dims.h"
#include "device/cpu/blocks.h"

namespace radeonml::device::cpu {
namespace {

using namespace code;
using Form = Function::Form;

/// Where a value is now: in its register, or still in the tensor or the array that it came from.
struct View {
  const std::byte* data;
  int64_t pitch;
};

/// A loop's register. Its first word is the value that the body sees.
struct Counter {
  int64_t at;
  int64_t end;
  int64_t step;
};

constexpr int64_t PadToLanes(int64_t count) { return (count + kLanes - 1) & -int64_t{kLanes}; }

int64_t Integer(const Operand& operand) { return ReadArgument<int64_t>(operand.data, 0); }

// Indices are the most common scalars, and a vector routine would spend most of its time setting
// up.
void AddScalars(const Call& call) {
  *reinterpret_cast<uint64_t*>(call.result) =
      static_cast<uint64_t>(Integer(call.operands[0])) + Integer(call.operands[1]);
}

void MulAddScalars(const Call& call) {
  *reinterpret_cast<uint64_t*>(call.result) =
      static_cast<uint64_t>(Integer(call.operands[0])) * Integer(call.operands[1]) +
      Integer(call.operands[2]);
}

Routine RoutineFor(const Instruction& instruction, const Simd& simd) {
  const Function& function = instruction.function;
  if (function.to == DType::kUndefined) return nullptr;
  if (instruction.varies == Varies::kNot && function.from == DType::kInt64) {
    if (function.form == Form::kMulAdd) return MulAddScalars;
    if (function.form == Form::kPlain && function.op == Op::kAdd) return AddScalars;
  }
  const Routine routine = simd.find(function);
  return routine != nullptr ? routine : ApplyByElement;
}

/// The state of one evaluation.
struct Machine {
  /// The present part of the rows, or of the columns.
  struct Side {
    int64_t first = 0;
    int64_t count = 1;
    int64_t step = 1;
    int variable = -1;
  };

  void Run();

  int64_t Rows(Varies varies) const { return varies == Varies::kByBoth ? row.count : 1; }
  /// What varies by row alone is one row, so that it fills vectors.
  int64_t Columns(Varies varies) const {
    return varies >= Varies::kByColumn ? column.count : varies == Varies::kByRow ? row.count : 1;
  }
  std::byte* RegisterOf(ValueId value) const { return registers + values[value].offset; }
  int64_t Integer(ValueId value) const { return ReadArgument<int64_t>(views[value].data, 0); }
  int32_t Word(ValueId value) const {
    int32_t word = 0;
    std::memcpy(&word, views[value].data, sizeof word);
    return word;
  }

  /// `value` as an operand of an instruction that varies so.
  Operand OperandOf(ValueId value, Varies varies) const {
    const auto [data, pitch] = views[value];
    switch (values[value].varies) {
      case Varies::kNot: return {data, 0, true};
      case Varies::kByRow:
        return varies == Varies::kByRow ? Operand{data} : Operand{data, values[value].bytes, true};
      case Varies::kByColumn: return {data};
      default: return {data, pitch};
    }
  }

  /// Readies a call whose result goes to its register.
  Call CallOf(const Instruction& instruction) const {
    const Varies varies = instruction.varies;
    const Value& result = values[instruction.result];
    Call call{&instruction.function, Rows(varies), Columns(varies), registers + result.offset};
    call.pitch = result.varies == varies ? PadToLanes(call.columns) * result.bytes : result.bytes;
    for (size_t i = 0; i < call.operands.size() && instruction.operands[i] != kNone; ++i) {
      call.operands[i] = OperandOf(instruction.operands[i], varies);
    }
    return call;
  }

  void Apply(Routine routine, const Call& call, ValueId result) const {
    routine(call);
    views[result] = {call.result, call.pitch};
  }

  Block BlockOf(const Instruction& instruction) const;
  void Load(const Instruction& load) const;
  void Store(const Instruction& store, Routine routine) const;
  int SurveyOf(ValueId condition) const;
  void Choose(const Instruction& choice, Routine select) const;
  void Report(const Instruction& report) const;
  int64_t Greatest(ValueId value) const;
  bool StartLoop(const Instruction& loop);
  bool Enter(const Instruction& loop, Counter& counter, int64_t at);

  const Program& program;
  const Routine* routines;
  int64_t lanes;
  const std::byte* arguments;
  const Box& box;
  std::span<const Array> arrays;
  std::byte* registers;
  View* views;
  const Value* values = program.values.data();
  Side row;
  Side column;
  std::array<int64_t, kMostVariables> advances{};  ///< Of the kernel's variables, within the box.
};

Block Machine::BlockOf(const Instruction& instruction) const {
  const Address& address = instruction.address;
  Block block{
      .bytes = values[instruction.result].bytes, .row = {row.count}, .column = {column.count}};
  if (address.array >= 0) {
    const Array& array = arrays[address.array];
    block.tensor = static_cast<std::byte*>(array.data);
    block.count = ~uint64_t{0};
    block.base =
        std::inner_product(advances.begin(), advances.end(), array.strides.begin(), int64_t{0});
    if (row.variable >= 0) block.row.stride = array.strides[row.variable];
    if (column.variable >= 0) block.column.stride = array.strides[column.variable];
  } else {
    block.tensor = ReadArgument<std::byte*>(arguments, address.tensor);
    block.count = Integer(address.count);
    block.base = Integer(address.base);
    const auto place = [&](ValueId value, const Side& part, Block::Side& side) {
      if (values[value].varies == Varies::kNot) {
        side.stride = Integer(value);
        block.base += part.first * side.stride;
      } else {
        side.offsets = reinterpret_cast<const uint64_t*>(views[value].data);
        if (values[value].varies == Varies::kByBoth) side.offsets_pitch = views[value].pitch / 8;
      }
    };
    place(address.row, row, block.row);
    place(address.column, column, block.column);
  }
  if (instruction.varies < Varies::kByColumn)
    block.column = instruction.varies == Varies::kByRow ? block.row : Block::Side();
  if (instruction.varies != Varies::kByBoth) block.row = {};
  return block;
}

void Machine::Load(const Instruction& load) const {
  const Block block = BlockOf(load);
  const int64_t read = load.varies == Varies::kNot ? 1 : (block.column.length + lanes - 1) & -lanes;
  if (block.IsRectangle() && block.Contains(block.base, read) &&
      block.Contains(block.StartOf(block.row.length - 1), read)) {
    views[load.result] = {block.tensor + block.base * block.bytes,
                          static_cast<int64_t>(block.row.stride * block.bytes)};
    return;
  }
  const int64_t pitch = PadToLanes(block.column.length) * block.bytes;
  Gather(block, RegisterOf(load.result), pitch);
  views[load.result] = {RegisterOf(load.result), pitch};
}

void Machine::Store(const Instruction& store, Routine routine) const {
  const int survey = store.guard == kNone ? kAnyTrue : SurveyOf(store.guard);
  if (survey == kAnyFalse) return;
  const Block block = BlockOf(store);
  Call call = CallOf(store);
  if (survey == kAnyTrue && block.IsRectangle() && (call.columns & (lanes - 1)) == 0) {
    call.result = block.tensor + block.base * block.bytes;
    call.pitch = static_cast<int64_t>(block.row.stride * block.bytes);
    return routine(call);
  }
  const bool is_ready = store.function.form == Form::kCopy && !call.operands[0].repeats;
  if (!is_ready) routine(call);
  const Operand guard = survey == kAnyTrue ? Operand() : OperandOf(store.guard, store.varies);
  Scatter(is_ready ? call.operands[0] : Operand{call.result, call.pitch}, block,
          survey == kAnyTrue ? nullptr : &guard);
}

int Machine::SurveyOf(ValueId condition) const {
  const Varies varies = values[condition].varies;
  const int64_t columns = Columns(varies);
  uint32_t trues = 0;
  for (int64_t i = 0; i < Rows(varies); ++i) {
    const auto* bools =
        reinterpret_cast<const uint32_t*>(views[condition].data + i * views[condition].pitch);
    trues = std::accumulate(bools, bools + columns, trues);
  }
  return (trues != 0 ? kAnyTrue : 0) | (trues != Rows(varies) * columns ? kAnyFalse : 0);
}

void Machine::Choose(const Instruction& choice, Routine select) const {
  const int survey = Word(choice.operands[3]);
  const ValueId side = choice.operands[survey == kAnyTrue ? 1 : 2];
  const bool has_one_side = survey != (kAnyTrue | kAnyFalse);
  // The side's register may be given to another value from here on.
  if (has_one_side && values[side].varies == choice.varies &&
      views[side].data != RegisterOf(side)) {
    views[choice.result] = views[side];
    return;
  }
  Call call = CallOf(choice);
  if (has_one_side) call.operands[1] = call.operands[2] = OperandOf(side, choice.varies);
  Apply(select, call, choice.result);
}

void Machine::Report(const Instruction& report) const {
  if ((Word(report.operands[0]) & kAnyTrue) == 0) return;
  const std::atomic_ref fault(*ReadArgument<uint32_t*>(arguments, report.address.tensor));
  const auto node = static_cast<uint32_t>(Word(report.operands[1]));
  for (uint32_t seen = fault; node < seen && !fault.compare_exchange_weak(seen, node);) {
  }
}

int64_t Machine::Greatest(ValueId value) const {
  const Varies varies = values[value].varies;
  int64_t greatest = 0;
  for (int64_t i = 0; i < Rows(varies); ++i) {
    for (int j = 0; j < Columns(varies); ++j) {
      greatest =
          std::max(greatest, ReadArgument<int64_t>(views[value].data + i * views[value].pitch, j));
    }
  }
  return greatest;
}

bool Machine::StartLoop(const Instruction& loop) {
  auto& counter = *reinterpret_cast<Counter*>(RegisterOf(loop.result));
  views[loop.result] = {RegisterOf(loop.result), 0};
  if (loop.number >= 0) {
    counter = {box[loop.number].first, box[loop.number].first + box[loop.number].count, 1};
  } else {
    counter = {Integer(loop.operands[0]), Integer(loop.operands[1]), -loop.number};
  }
  // Neither step depends on the box, so the order of a sum does not depend on the threads.
  if (loop.varies == Varies::kByColumn) {
    counter.step = (program.block_elements / row.step) & -int64_t{kLanes};
  } else if (loop.varies == Varies::kByRow) {
    const int64_t width = loop.operands[2] != kNone ? Integer(loop.operands[2]) : column.count;
    counter.step = std::clamp<int64_t>(program.block_elements / PadToLanes(width), 1,
                                       std::min(kMostRows, program.block_elements / kLanes));
  }
  return Enter(loop, counter, counter.at);
}

/// Moves to that position of the loop, and returns whether it is before the end.
bool Machine::Enter(const Instruction& loop, Counter& counter, int64_t at) {
  counter.at = at;
  const bool goes_on = at < counter.end;
  if (loop.number >= 0) advances[loop.number] = goes_on ? at - box[loop.number].first : 0;
  if (loop.varies == Varies::kNot) return goes_on;
  Side& side = loop.varies == Varies::kByRow ? row : column;
  side = goes_on ? Side{at, std::min(counter.step, counter.end - at), counter.step,
                        static_cast<int>(loop.number)}
                 : Side();
  return goes_on;
}

void Machine::Run() {
  constexpr unsigned kTripsBetweenChecks = 256;
  const std::span<const Instruction> instructions = program.instructions;
  unsigned trips = 0;
  for (size_t at = 0; at < instructions.size(); ++at) {
    const Instruction& instruction = instructions[at];
    const ValueId result = instruction.result;
    const auto set = [&](auto scalar) {
      std::memcpy(RegisterOf(result), &scalar, sizeof scalar);
      views[result] = {RegisterOf(result), 0};
    };
    switch (instruction.code) {
      case Code::kLiteral:
        views[result] = {reinterpret_cast<const std::byte*>(&instruction.number), 0};
        break;
      case Code::kArgument:
        views[result] = {arguments + instruction.number * sizeof(uint64_t), 0};
        break;
      case Code::kCompute: Apply(routines[at], CallOf(instruction), result); break;
      case Code::kLoad: Load(instruction); break;
      case Code::kStore: Store(instruction, routines[at]); break;
      case Code::kLoop:
        if (StartLoop(instruction)) break;
        while (instructions[at].code != Code::kEnd || instructions[at].result != result) ++at;
        break;
      case Code::kEnd: {
        if (++trips % kTripsBetweenChecks == 0) ThrowIfCancelled();
        auto& counter = *reinterpret_cast<Counter*>(RegisterOf(result));
        if (Enter(instructions[at - instruction.number], counter, counter.at + counter.step))
          at -= instruction.number;
        break;
      }
      case Code::kPositions: {
        const Side& side = instruction.varies == Varies::kByRow ? row : column;
        auto* positions = reinterpret_cast<int64_t*>(RegisterOf(result));
        std::iota(positions, positions + side.count, side.first);
        views[result] = {RegisterOf(result), 0};
        break;
      }
      case Code::kSurvey: set(SurveyOf(instruction.operands[0])); break;
      case Code::kSkip:
        if ((Word(instruction.operands[0]) & Word(instruction.operands[1])) == 0)
          at += instruction.number;
        break;
      case Code::kChoose: Choose(instruction, routines[at]); break;
      case Code::kGreatest: set(Greatest(instruction.operands[0])); break;
      case Code::kReport: Report(instruction); break;
    }
  }
}

}  // namespace

Evaluator::Evaluator(const Program& program, const Simd& simd)
    : program_(program), lanes_(simd.lanes) {
  for (const Instruction& instruction : program.instructions)
    routines_.push_back(RoutineFor(instruction, simd));
}

size_t Evaluator::bytes() const {
  return program_.register_bytes + program_.values.size() * sizeof(View);
}

void Evaluator::Run(const std::byte* arguments, const Box& box, std::span<const Array> arrays,
                    std::byte* memory) const {
  auto* views = reinterpret_cast<View*>(memory + program_.register_bytes);
  Machine{program_, routines_.data(), lanes_, arguments, box, arrays, memory, views}.Run();
}

}  // namespace radeonml::device::cpu
