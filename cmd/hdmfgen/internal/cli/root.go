// Package cli is the hdmfgen command: flags, files and exit status around the
// packages that do the work.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/spec"
)

// The exit statuses.
const (
	exitOK    = 0
	exitFault = 1 // something is wrong with the input
	exitUsage = 2 // something is wrong with the call
)

// errReported makes a command exit with exitFault and no further message, once
// it has printed its own findings.
var errReported = errors.New("faults were reported")

// findings are the mistakes in a schema or in hdmfgen.yaml that stop a command.
type findings spec.Diagnostics

func (f findings) Error() string { return spec.Diagnostics(f).Err().Error() }

// usageError is a wrong call that only the command itself can notice.
type usageError struct{ error }

// usagef returns an error that exits with exitUsage.
func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hdmfgen",
		Short: "Typed Go for HDMF and NWB schemas, and tools for their files",
		Long: `hdmfgen turns HDMF and NWB schemas into typed Go, checks schemas, and
inspects and converts the HDF5 and Zarr files that follow them.

It exits with 0 on success, 1 for a fault in the input and 2 for a wrong call.`,
		Example: `  hdmfgen init ndx-clip
  hdmfgen check schema/namespace.yaml
  hdmfgen generate -o gen schema/namespace.yaml
  hdmfgen validate session.nwb`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("hdmfgen {{.Version}}\n")
	// One command to a line, in alphabetical order.
	root.AddCommand(
		blueskyCommand(),
		breakingCommand(),
		catCommand(),
		checkCommand(),
		convertCommand(),
		depCommand(),
		diffCommand(),
		docsCommand(),
		exportCommand(),
		generateCommand(),
		initCommand(),
		lsCommand(),
		lspCommand(),
		showCommand(),
		validateCommand(),
		versionCommand(),
	)
	return root
}

// Main runs the command as a process and returns its exit status. The first
// interrupt cancels the work, so that it can clean up; a second ends it at once.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop)
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// stopSignals includes that of a closed terminal, unless nohup has turned it off.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// Run runs the command with args, which leave out the program's name, and
// returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.InitDefaultCompletionCmd()
	started := false
	prepare(root, &started)

	cmd, err := root.ExecuteContextC(ctx)
	switch found, isFindings := errors.AsType[findings](err); {
	case err == nil:
		return exitOK
	case isFindings:
		printDiagnostics(stderr, spec.Diagnostics(found))
	case errors.Is(err, errReported):
		return exitFault
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "hdmfgen: %s\nUsage: %s\nRun '%s --help' for more.\n",
			printableLines(err.Error()), useLine(cmd), cmd.CommandPath())
		return exitUsage
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "hdmfgen: interrupted")
	default:
		fmt.Fprintf(stderr, "hdmfgen: %s\n", printableLines(err.Error()))
	}
	return exitFault
}

// prepare has each command set started once its arguments have been parsed, so
// that an earlier error can be told to be a wrong call. It also makes naming a
// group without a subcommand, as in "hdmfgen bluesky", an error, where cobra
// would print help and succeed.
func prepare(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	} else if cmd.HasSubCommands() {
		cmd.RunE = needSubcommand
	}
	for _, sub := range cmd.Commands() {
		prepare(sub, started)
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unknown command %q for %q", args[0], cmd.CommandPath())
	}
	fmt.Fprint(cmd.ErrOrStderr(), cmd.UsageString())
	return errors.New("name a command")
}

func useLine(cmd *cobra.Command) string {
	if cmd.HasSubCommands() {
		return cmd.CommandPath() + " COMMAND"
	}
	return cmd.UseLine()
}
