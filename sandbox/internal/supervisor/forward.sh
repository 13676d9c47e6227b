# Passes connections on within loopback. Each argument is ADDRESS:PORT:TARGET. The ports open in order.
if perl -MIO::Socket::INET -MIO::Select -e 1 2>/dev/null; then
	exec perl -MIO::Socket::INET -MIO::Select -MSocket=IPPROTO_TCP,TCP_NODELAY -e '
	$SIG{CHLD} = $SIG{PIPE} = "IGNORE";
	my ($ports, %target) = IO::Select->new;
	for (@ARGV) {
		my ($address, $port, $target) = split /:/;
		my $socket = IO::Socket::INET->new(LocalAddr => $address, LocalPort => $port, Listen => 1024, ReuseAddr => 1) or die "port $port: $!\n";
		$target{$socket} = $target;
		$ports->add($socket);
	}
	while (1) {
		for my $socket ($ports->can_read) {
			my $client = $socket->accept or next;
			next if fork // 1;
			my $server = IO::Socket::INET->new("127.0.0.1:$target{$socket}") or exit;
			setsockopt($_, IPPROTO_TCP, TCP_NODELAY, 1) for $client, $server;
			# A process for each direction, so that neither waits for the other.
			my ($from, $to) = (fork // exit) ? ($client, $server) : ($server, $client);
			while (sysread $from, my $data, 65536) { print $to $data or last }
			shutdown $to, 1;
			exit;
		}
	}' "$@"
fi
nc --help 2>&1 | grep -q BusyBox || {
	echo "the image of the checks has neither perl nor BusyBox's nc" >&2
	exit 1
}
for route; do
	address=${route%%:*} target=${route##*:} port=${route#*:}
	# BusyBox has two builds of nc, and only one can choose its address.
	if nc --help 2>&1 | grep -q -e '-s ADDR'; then set -- -lk -s "$address"; else set -- -ll; fi
	nc "$@" -p "${port%:*}" -e nc 127.0.0.1 "$target" &
done
wait
