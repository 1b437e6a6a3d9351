#!/usr/bin/env bash
# Runs the black-box tests as the first process of a guest: guest.sh full|gate user|root
set -euo pipefail
export PATH=/usr/bin:/usr/sbin:/bin:/sbin LANG=C.UTF-8
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
level=$1 account=$2 stage=$checkout
cd "$stage"

# The setting of most distributions, and stricter than Debian's.
echo 1 > /proc/sys/kernel/yama/ptrace_scope
[[ $level == full ]] || echo 0 > /proc/sys/user/max_user_namespaces

runner=(in_own_network env)
[[ $account == root ]] || runner=(as_ordinary_user)
mapfile -t arguments < pytest-arguments
status=0
"${runner[@]}" STILE_BUILD="$stage/build" STILE_TEST_HOST_LEVEL="$level" STILE_TEST_PATIENCE=120 \
  "$python" -B -m pytest -v -rfE --color=no --tb=short "${arguments[@]}" < /dev/null 2>&1 |
  cat || status=$?
echo "pytest exited with $status"

# Setting the console's mode waits until its output has been sent.
stty sane
echo o > /proc/sysrq-trigger
# The kernel panics if this process ends before the power is off.
read -r
