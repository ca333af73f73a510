# For RHEL 9 (with CRB and EPEL) and Fedora. It uses only rpm's own macros, so that the tests,
# which build it on Debian, run the very scriptlets that those hosts get.
Name:           rdma-qosd
Version:        0.3.0
Release:        1%{?dist}
Summary:        Daemon that keeps RoCE network interfaces lossless
License:        Apache-2.0
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  cli11-devel
BuildRequires:  cmake >= 3.20
BuildRequires:  fmt-devel
BuildRequires:  gcc-c++ >= 11
BuildRequires:  golang-github-cpuguy83-md2man
BuildRequires:  json-devel
BuildRequires:  make
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libnl-3.0)
BuildRequires:  pkgconfig(libnl-route-3.0)
BuildRequires:  pkgconfig(librdmacm)
BuildRequires:  pkgconfig(libsystemd) >= 249
BuildRequires:  pkgconfig(yaml-cpp)
BuildRequires:  spdlog-devel

# For rdma-qosd-report.
Recommends:     ethtool findutils gawk gzip iproute pciutils tar

%{!?_vpath_builddir:%global _vpath_builddir build}
%global systemd_dir %{_prefix}/lib/systemd
%global modules_file %{_prefix}/lib/modules-load.d/%{name}.conf

%description
RDMA over Converged Ethernet needs DSCP trust, priority flow control, ECN and
a type of service on each NIC that agree with the fabric. Reboots, driver
reloads and other tools lose these settings.

rdma-qosd applies them from one YAML profile, repairs them when they are lost,
writes only what differs, and records each change in the journal.

%prep
%setup -q

%build
%set_build_flags
cmake -B "%{_vpath_builddir}" -DCMAKE_BUILD_TYPE=None -DBUILD_TESTING=OFF \
    -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_SBINDIR=%{_sbindir} \
    -DCMAKE_INSTALL_BINDIR=%{_bindir} -DRDMA_QOS_PROFILE_DIR=%{_sysconfdir}
%make_build -C "%{_vpath_builddir}"

%install
DESTDIR=%{buildroot} cmake --install "%{_vpath_builddir}" --prefix %{_prefix}

%pre
# The new daemon may refuse the profile, and then runs on the last good copy. 0.1.0 kept none, and
# 0.2.0's can be stale, so the outgoing program writes out the profile that its daemon runs on.
if [ "$1" -gt 1 ] && systemctl --quiet is-active rdma-qosd.service 2>/dev/null &&
    ! %{_sbindir}/rdma-qosd --check --json 2>/dev/null | grep -q '"profile_in_force": false'; then
    copy=/var/lib/rdma-qosd/last-good.yaml
    { mkdir -p /var/lib/rdma-qosd && %{_sbindir}/rdma-qosd --check >"$copy.upgrade" && mv "$copy.upgrade" "$copy"; } 2>/dev/null ||
      rm -f "$copy.upgrade" || true
fi

%post
# No preset is applied: a daemon that was started before the profile is written would make
# "enable --now" do nothing.
if [ -d /run/systemd/system ]; then
    # modules-load.d takes effect only at the next boot, and the sandbox cannot load modules.
    %{systemd_dir}/systemd-modules-load %{modules_file} || :
    systemctl daemon-reload || :
fi

%preun
# On removal, not on upgrade. The NICs keep their settings.
if [ "$1" -eq 0 ] && command -v systemctl >/dev/null; then
    systemctl --no-reload --quiet disable rdma-qosd-wait.service rdma-qosd.service || :
    if [ -d /run/systemd/system ]; then
        systemctl stop rdma-qosd-online.service rdma-qosd-wait.service rdma-qosd.service || :
    fi
fi

%postun
if [ -d /run/systemd/system ]; then
    if [ "$1" -eq 0 ]; then
        systemctl daemon-reload || :
    else
        systemctl try-restart rdma-qosd.service || :
    fi
fi

%files
%license LICENSE
%config(noreplace) %{_sysconfdir}/rdma-qos.yaml
%dir %{_sysconfdir}/rdma-qos.d
%dir /var/lib/rdma-qosd
%{_sbindir}/rdma-qosd
%if "%{_bindir}" != "%{_sbindir}"
%{_bindir}/rdma-qosd
%endif
%{_bindir}/rdma-qosd-report
%{systemd_dir}/system/rdma-qosd.service
%{systemd_dir}/system/rdma-qosd-online.service
%{systemd_dir}/system/rdma-qosd-wait.service
%{systemd_dir}/system/network-online.target.wants/
%{systemd_dir}/catalog/rdma-qosd.catalog
%{modules_file}
%{_datadir}/%{name}/
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/rdma-qosd
%doc %{_datadir}/doc/%{name}/
%{_mandir}/man5/rdma-qos.yaml.5*
%{_mandir}/man8/rdma-qosd.8*
%{_mandir}/man8/rdma-qosd-report.8*

%changelog
* Thu Dec 31 2026 rdma-qosd maintainers <maintainers@rdma-qosd.example> - 0.3.0-1
- See CHANGELOG.md.

* Tue Dec 29 2026 rdma-qosd maintainers <maintainers@rdma-qosd.example> - 0.2.0-1
- See CHANGELOG.md.

* Fri Dec 25 2026 rdma-qosd maintainers <maintainers@rdma-qosd.example> - 0.1.0-1
- First release.
