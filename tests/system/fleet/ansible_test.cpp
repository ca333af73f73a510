// The installed role, run by ansible-playbook with a local connection.
#include "support/example_host.hpp"

namespace lab {
namespace {

const std::string kRoleDropIns = "/etc/rdma-qos.d/";

class Ansible : public LabTest {
 protected:
  void TearDown() override {
    for (const std::string& name : list_directory(kRoleDropIns)) {
      remove_tree(kRoleDropIns + name);
    }
    LabTest::TearDown();
  }

  static Outcome play(const std::string& variables, const std::string& flags = "") {
    write_file("/run/variables.yml", variables);
    write_file(
        "/run/play.yml",
        "- {hosts: all, gather_facts: false, vars_files: variables.yml, roles: [rdma_qosd]}");
    // Emulated on a busy host, a play can outlast the harness's alarm.
    return run(
        "env --ignore-signal=ALRM ansible-playbook --connection local --inventory localhost, "
        "/run/play.yml " +
            flags,
        {.environment = {"HOME=/run", "ANSIBLE_ROLES_PATH=/usr/share/rdma-qosd/ansible/roles",
                         "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3", "ANSIBLE_PIPELINING=1",
                         "ANSIBLE_INTERNAL_POLL_INTERVAL=0.1"}});
  }
};

using AnsibleOnDemand = Ansible;

const std::string kRoleProfile = "groups: {gpu: {nics: eth1}}\n";
const std::string kRoleVariables = "rdma_qosd_profile: |\n  " + kRoleProfile;

TEST_F(Ansible, ConfiguresAHostAndThenChangesNothing) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  ASSERT_TRUE(exits(play(kRoleVariables), 0));
  EXPECT_TRUE(port.has(kGpuValues));
  EXPECT_EQ(read_file(kProfilePath), kRoleProfile);
  EXPECT_EQ(unit::systemctl("is-enabled").out, "enabled\n");

  const pid_t daemon = unit::main_pid();
  const long writes = port.writes();
  const Outcome second = play(kRoleVariables);
  EXPECT_TRUE(exits(second, 0));
  EXPECT_TRUE(contains(second.out, "changed=0 "));
  EXPECT_EQ(unit::main_pid(), daemon);
  EXPECT_EQ(port.writes(), writes);
}

TEST_F(AnsibleOnDemand, CheckModeShowsTheChangesAndMakesNone) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile("# as installed\n");
  const Outcome outcome = play(kRoleVariables, "--check --diff");
  EXPECT_TRUE(exits(outcome, 0));
  EXPECT_TRUE(contains(outcome.out, "+" + kRoleProfile));
  EXPECT_TRUE(contains(outcome.out, "pfc"));
  EXPECT_TRUE(contains(outcome.out, "changed=2 "));
  EXPECT_EQ(read_file(kProfilePath), "# as installed\n");
  EXPECT_EQ(unit::active_state(), "inactive");
  EXPECT_EQ(port.writes(), 0);
}

TEST_F(AnsibleOnDemand, BadInputReplacesNoFile) {
  const Nic port = configured_port();
  const long writes = port.writes();
  for (const auto& [variables, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"rdma_qosd_profile: 'groups: {gpu: {nics: eth1, pfc: [9]}}'", "/etc/rdma-qos.yaml:1:"},
           {"rdma_qosd_drop_ins: {b.yaml: 'groups: {gpu: {nics: eth2}}'}",
            "/etc/rdma-qos.d/b.yaml"},
           {"rdma_qosd_drop_ins: {../b.yaml: ''}", "plain name"}}) {
    const Outcome outcome = play(variables);
    EXPECT_TRUE(exits(outcome, 2));
    EXPECT_TRUE(contains(outcome.out, complaint));
    EXPECT_EQ(read_file(kProfilePath), gpu_profile());
    EXPECT_EQ(list_directory(kRoleDropIns), std::vector<std::string>{});
  }
  EXPECT_EQ(port.writes(), writes);
}

TEST_F(AnsibleOnDemand, MovesAGroupBetweenDropInsAndReloads) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  write_profile(kNoPeriodicCheck);
  write_file(kRoleDropIns + "old.yaml", kRoleProfile);
  write_file(kRoleDropIns + "other.yaml", "# another team's\n");
  start_and_settle();
  const pid_t daemon = unit::main_pid();

  const std::string json = R"({"groups":{"gpu":{"nics":"eth1","rdma":{"priority":2}}}})";
  ASSERT_TRUE(exits(play("rdma_qosd_drop_ins: {old.yaml: null, new.yaml: '" + json + "'}"), 0));
  EXPECT_TRUE(port.has("pfc=0x04 cm_tos=64"));
  EXPECT_EQ(list_directory(kRoleDropIns), (std::vector<std::string>{"new.yaml", "other.yaml"}));
  EXPECT_EQ(read_file(kRoleDropIns + "new.yaml"), json);
  EXPECT_EQ(read_file(kProfilePath), kNoPeriodicCheck);
  EXPECT_EQ(unit::main_pid(), daemon);
}

TEST_F(AnsibleOnDemand, FailsAHostWhoseNicRefuses) {
  plug_wrong_port("eth1", "mlx5_0").control("refuse register=PFCC");
  const Outcome outcome = play(kRoleVariables + "rdma_qosd_wait: 1");
  EXPECT_TRUE(exits(outcome, 2));
  EXPECT_TRUE(contains(outcome.out.substr(outcome.out.find("Wait until the NICs")), "pfc"));
}

}  // namespace
}  // namespace lab
