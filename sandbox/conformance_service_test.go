//go:build unix

package sandbox

import (
	"context"
	"errors"
	"maps"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/registrytest"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// servers are images that an engine has. Each also serves as the checks' image, for its client programs.
type servers struct{ postgres, redis, mariadb, redisAsUser images.Spec }

// twins borrows this machine's perl and bash.
const twins = "two servers with one port are told apart by name"

func TestConformanceOfServices(t *testing.T) {
	enginetest.Docker(t)
	registry := registrytest.Start(t)
	push := func(name string, image registrytest.Image) images.Spec {
		reference, _ := registry.Push(t, "library/"+name, image)
		return images.Spec{Reference: reference, Configured: true}
	}
	asUser := registrytest.Server(t, registrytest.Redis)
	asUser.User, asUser.Dir = "redis", "/tmp"
	s := servers{
		push("postgres:15", registrytest.Server(t, registrytest.Postgres)), push("redis:7", registrytest.Server(t, registrytest.Redis)),
		push("mariadb:10", registrytest.Server(t, registrytest.MariaDB)), push("redis:user", asUser),
	}
	for _, engine := range []struct {
		name, kind string
		use        func(testing.TB)
		// only, if set, has the starts of the cases in which this engine differs from the first.
		only []string
	}{
		{"docker", "docker", func(testing.TB) {}, nil},
		{"containerd", "containerd", func(testing.TB) {}, []string{"a service is", "a database", "a step", twins}},
		{"diskless", "docker", enginetest.UseDisklessDocker, []string{"a service is at", "a database"}},
		{"new docker", "docker", enginetest.UseNewDocker, []string{"a service is at"}},
	} {
		t.Run(engine.name, func(t *testing.T) {
			isolate(t)
			engine.use(t)
			t.Setenv("NUHUH_PULL", "missing")
			r, tests := connect(t, Options{Engine: engine.kind}), s.suite()
			maps.DeleteFunc(tests, func(name string, _ func(*testing.T, rig)) bool {
				return name == twins && !r.engine.SharesDisk() || engine.only != nil && !enginetest.Exhaustive() && !words.HasPrefix(name, engine.only...)
			})
			tests.run(t, r)
		})
	}
}

func (s servers) cache(ports ...Port) Service {
	return Service{Name: "cache", Image: s.redis, Ports: ports}
}

func (s servers) database() Service {
	return Service{
		Name: "db", Aliases: []string{"shop-db"}, Image: s.postgres, Initialises: true,
		Env: []string{"POSTGRES_PASSWORD=it's", "POSTGRES_DB=shop"}, Health: []string{"pg_isready", "-h", "127.0.0.1", "-U", "postgres"},
		// A random value tells one first start from another.
		Files: map[string][]byte{"docker-entrypoint-initdb.d/1.sql": []byte("CREATE TABLE first AS SELECT random() AS start; CREATE TABLE sales (n int);")},
	}
}

func wantServiceError(t *testing.T, err error, parts ...string) (output string) {
	t.Helper()
	wantError(t, err, parts...)
	if _, isServices := errors.AsType[*ServiceError](err); !isServices {
		t.Fatalf("%v is no ServiceError", err)
	}
	failed, _ := errors.AsType[*SetupError](err)
	return string(failed.Tail)
}

func (s servers) suite() suite {
	const sql = "psql -h shop-db -U postgres -qtA shop -c "
	return suite{
		"a service is at its name and its published port, and nothing else is in reach": func(t *testing.T, r rig) {
			// This machine's listener shows that the container's port is another one.
			own, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			defer own.Close()
			published := own.Addr().(*net.TCPAddr).Port
			report, err := r.try(t.Context(), Job{
				Image: s.redis, Services: []Service{s.cache(Port{Own: 6379, Published: published})},
				Env: []string{"PORT=" + strings.TrimPrefix(own.Addr().String(), "127.0.0.1:")},
				Steps: []Step{
					sh(onlyLoopback + "redis-cli -h cache set a 1; redis-cli -h localhost -p $PORT incr a"),
					sh("redis-cli -h cache get a; ! redis-cli -p 6381 ping 2>/dev/null"),
				},
			})
			must(t, err)
			want(t, string(report.Results[0].Tail)+string(report.Results[1].Tail), "OK\n2\n2\n")
			want(t, report.Results[0].BlockedConnections, 0)
			want(t, report.Results[1].BlockedConnections > 0, true)
			want(t, report.Services[0].Name+" "+report.Services[0].Image, "cache "+s.redis.Reference)
			want(t, strings.Contains(string(report.Services[0].Tail), "Ready to accept connections"), true)
		},

		"a database is initialised once, and new for each run and each renewal": func(t *testing.T, r rig) {
			fill, sell := sh(sql+"'INSERT INTO sales VALUES (1)'"), sh(sql+"'INSERT INTO sales VALUES (10); SELECT sum(n) FROM sales'")
			fill.Fills = true
			renewed := sell
			renewed.Renews = true
			further := []*Step{&sell, &renewed, nil}
			job := Job{Image: s.postgres, Services: []Service{s.database()}, Steps: []Step{sh(sql + "'TABLE first'"), fill, sell}}
			job.More = func(Result) (step *Step) {
				step, further = further[0], further[1:]
				return step
			}
			results := r.run(t, job)
			want(t, len(results), 5)
			want(t, string(results[2].Tail)+string(results[3].Tail)+string(results[4].Tail), "11\n21\n11\n")
			want(t, results[0].BlockedConnections+results[4].BlockedConnections, 0)

			job.More = nil
			again := r.run(t, job)
			wantEnding(t, again[0], Exited, 0)
			want(t, string(again[0].Tail)+string(again[2].Tail), string(results[0].Tail)+"11\n")
		},

		"MariaDB starts from its kept data": func(t *testing.T, r rig) {
			job := Job{Image: s.mariadb, Services: []Service{{
				Name: "db", Image: s.mariadb, Initialises: true, Env: []string{"MARIADB_DATABASE=shop", "MARIADB_USER=clerk", "MARIADB_PASSWORD=pw"},
				Health: []string{"nc", "127.0.0.1", "3306"},
			}}}
			for range 2 {
				want(t, r.output(t, job, "mariadb -h db -u clerk -ppw -N shop -e 'CREATE TABLE sales AS SELECT 7 AS n; SELECT n FROM sales'"), "7")
			}
		},

		twins: func(t *testing.T, r rig) {
			job := Job{Env: []string{"LARGE=" + strings.Repeat("x", 100_000)}}
			for i, name := range []string{"one", "two"} {
				job.Services = append(job.Services, Service{
					Name: name, Image: s.redis, Command: []string{"--port", []string{"29001", "29002"}[i]},
					Awaited: []int{29001 + i}, Ports: []Port{{Own: 6379, Published: 6379 + i, Actual: 29001 + i}},
				})
			}
			got := r.output(t, job, `ask() { bash -c 'exec 3<>/dev/tcp/$0/$1; printf "$2\r\nQUIT\r\n" >&3; head -n 1 <&3' "$@" | tr -d '\r'; }
				ask one 6379 'INCRBY n 1'; ask two 6379 'INCRBY n 10'; ask localhost 6379 'INCR n'; ask localhost 6380 'INCR n'
				ask two 6379 '*3\r\n$6\r\nAPPEND\r\n$1\r\nl\r\n$100000\r\n'$LARGE`)
			want(t, got, ":1\n:10\n:2\n:11\n:100000")
		},

		"a service is limited, and runs as its image's user": func(t *testing.T, r rig) {
			service := Service{Name: "cache", Image: s.redisAsUser, Entrypoint: []string{"sh", "-c", `id -u; id -g
				grep -E '^(CapBnd|NoNewPrivs|Seccomp):' /proc/self/status | tr -d '\t'
				cat /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null
				ls /sandbox/work 2>/dev/null; exec redis-server >/dev/null`}}
			report, err := r.try(t.Context(), Job{
				Image: s.redis, Tree: writeTree(t, map[string]string{"source": ""}), Services: []Service{service},
				Limits: Limits{MemoryBytes: 256 << 20, Processes: 77}, Steps: []Step{sh("true")},
			})
			must(t, err)
			want(t, string(report.Services[0].Tail), "999\n999\nCapBnd:0000000000000000\nNoNewPrivs:1\nSeccomp:2\n77\n268435456\n")
		},

		"a service that does not start says why, and no step runs": func(t *testing.T, r rig) {
			ran := newSignal()
			job := Job{Image: s.redis, Steps: []Step{{Args: []string{"echo"}, Output: ran}}}
			for _, initialises := range []bool{true, false} {
				job.Services = []Service{s.cache(), {Name: "db", Image: s.postgres, Initialises: initialises}}
				_, err := r.try(t.Context(), job)
				want(t, strings.Contains(wantServiceError(t, err, "the service db", "did not start"), "has no password"), true)
			}
			job.Services = []Service{{Name: "db", Image: images.Spec{Reference: "Not An Image"}}}
			_, err := r.try(t.Context(), job)
			wantServiceError(t, err, "the service db", "not an image name")
			select {
			case <-ran.fired:
				t.Error("a step ran")
			default:
			}
		},

		"a step that is red after its service has stopped proves nothing": func(t *testing.T, r rig) {
			stop := sh("redis-cli shutdown nosave; sleep 3; false")
			_, err := r.try(t.Context(), Job{Image: s.redis, Services: []Service{s.cache()}, Steps: []Step{stop}})
			wantServiceError(t, err, "the service cache", "stopped while the checks ran")
		},

		"a job with the network gets no service": func(t *testing.T, r rig) {
			_, err := r.try(t.Context(), Job{Image: s.redis, Network: true, Services: []Service{s.cache()}})
			wantError(t, err, "network")
		},
	}
}

// sleeper is a service that needs no image of its own.
func sleeper() Service {
	return Service{Name: "sleeper", Image: hostToolchain(images.HostToolchain{}), StandIn: []string{"sleep", "600"}}
}

func TestTheNextRunSweepsAKilledOnesServices(t *testing.T) {
	for _, kind := range []string{"docker", "containerd"} {
		t.Run(kind, func(t *testing.T) {
			isolate(t)
			r := connect(t, Options{Engine: kind})
			r.signalVictim(t, "beside a service", syscall.SIGKILL)
			if kind == "docker" { // the service goes with its input, and the step at its timeout
				eventually(t, "only the step's container is left", func() bool { return r.usage(t).Containers == 1 })
			} else {
				want(t, r.usage(t).Containers, 2)
			}
			r.sweepByRunning(t)
			want(t, r.usage(t), Usage{})
		})
	}
}

func TestAServiceThatNeverGetsReadyIsGivenUpOrCancelled(t *testing.T) {
	defer func(limit time.Duration) { serviceStartLimit = limit }(serviceStartLimit)
	serviceStartLimit = time.Second
	for _, kind := range []string{"docker", "containerd"} {
		t.Run(kind, func(t *testing.T) {
			isolate(t)
			r, deaf := connect(t, Options{Engine: kind}), sleeper()
			deaf.Awaited = []int{5432}
			job := Job{Services: []Service{deaf}, Steps: []Step{sh("true")}}
			_, err := r.try(t.Context(), job)
			wantServiceError(t, err, "the service sleeper", "not ready in 1s")

			job.Services, job.Steps = []Service{sleeper()}, []Step{sh("sleep 600")}
			for delay := 20 * time.Millisecond; delay < time.Second; delay *= 3 {
				ctx, cancel := context.WithCancel(t.Context())
				time.AfterFunc(delay, cancel)
				_, err := r.try(ctx, job)
				want(t, err, context.Canceled)
				want(t, r.usage(t).Containers, 0)
			}
		})
	}
}
