#include "distributed/placement.h"

#include <gmock/gmock.h>

#include <map>

#include "support/refusal.h"

namespace cognate::distributed {
namespace {

std::string placed(const std::map<std::string, const char*>& variables) {
  const Placement place =
      read_placement([&](const char* name) { return variables.contains(name) ? variables.at(name) : nullptr; });
  return fmt::format("{}/{} local {} at {}:{}", place.rank, place.ranks, place.local_rank, place.address, place.port);
}

TEST(Placement, ComesFromTheInnermostLauncher) {
  EXPECT_EQ(placed({}), "0/1 local 0 at 127.0.0.1:29500");
  EXPECT_EQ(placed({{"RANK", "5"},
                    {"WORLD_SIZE", "8"},
                    {"LOCAL_RANK", "1"},
                    {"MASTER_ADDR", "a"},
                    {"MASTER_PORT", "7"},
                    {"SLURM_PROCID", "1"},
                    {"SLURM_NTASKS", "2"}}),
            "5/8 local 1 at a:7");
  EXPECT_EQ(placed({{"OMPI_COMM_WORLD_RANK", "1"}, {"OMPI_COMM_WORLD_SIZE", "2"}, {"OMPI_COMM_WORLD_LOCAL_SIZE", "2"}}),
            "1/2 local 1 at 127.0.0.1:29500");
  EXPECT_EQ(placed({{"SLURM_PROCID", "9"},
                    {"SLURM_STEP_NUM_TASKS", "16"},
                    {"SLURM_LOCALID", "1"},
                    {"SLURM_JOB_ID", "6012"},
                    {"SLURM_STEP_NODELIST", "rack[2]-gpu[07-09,12],cpu1"}}),
            "9/16 local 1 at rack2-gpu07:29512");
}

TEST(Placement, ABatchScriptIsNoRank) {
  EXPECT_THAT(
      placed({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "8"}, {"SLURM_JOB_NODELIST", "a"}, {"SLURM_SUBMIT_DIR", "/"}}),
      testing::StartsWith("0/1 "));
}

TEST(Placement, NamesTheVariableAtFault) {
  EXPECT_THAT(test::refusal([] { placed({{"RANK", "2"}, {"WORLD_SIZE", "2"}}); }), testing::HasSubstr("RANK is 2"));
  EXPECT_THAT(test::refusal([] { placed({{"PMI_RANK", "1"}, {"PMI_SIZE", "2"}}); }), testing::HasSubstr("MASTER_ADDR"));
}

}  // namespace
}  // namespace cognate::distributed
