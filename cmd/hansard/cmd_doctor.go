package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hansard/importer"
	"hansard/internal/bundle"
	"hansard/internal/config"
	"hansard/internal/drive"
	"hansard/internal/hook"
	"hansard/internal/remote"
	"hansard/internal/terminal"
	"hansard/watcher"
)

func init() { verbs = append(verbs, newDoctorCommand) }

func newDoctorCommand(a *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "doctor", GroupID: groupGoose, Args: cobra.NoArgs,
		Short: "Check Goose, the set-up and the archive, and say what mends each problem", Example: "  hansard doctor",
		RunE: func(command *cobra.Command, _ []string) error { return runDoctor(command.Context(), a, asJSON) },
	}
	addJSONFlag(command, &asJSON)
	return command
}

// A finding is one line of the doctor's report. Advice has a Fix too, but is no Problem.
type finding struct {
	Name    string `json:"name"`
	Detail  string `json:"detail"`
	Problem bool   `json:"problem"`
	Fix     string `json:"fix,omitempty"`
}

type diagnosis struct {
	Findings []finding `json:"findings"`
	bundle.Survey

	// mcpFlags are those with which the extension is installed.
	mcpFlags []string
}

func (d *diagnosis) fine(name, detail string) { d.advise(name, detail, "") }

func (d *diagnosis) advise(name, detail, fix string) {
	d.Findings = append(d.Findings, finding{name, detail, false, fix})
}

func (d *diagnosis) problem(name, detail, fix string) {
	d.Findings = append(d.Findings, finding{name, detail, true, fix})
}

func runDoctor(ctx context.Context, a *app, asJSON bool) error {
	var d diagnosis
	if err := d.checkSetup(d.checkGoose(ctx)); err != nil {
		return err
	}
	if err := a.load(); err != nil {
		d.problem("settings", err.Error(), "$EDITOR "+config.Path(a.home))
	} else {
		d.checkRecall(a.config.Recall)
		d.checkStores(ctx, a)
		d.checkWatcher(a.home)
		d.checkRemotes(a.home)
	}
	if err := cmp.Or(ctx.Err(), d.print(a.out, asJSON)); err != nil {
		return err
	}
	if problems := slices.DeleteFunc(d.Findings, func(f finding) bool { return !f.Problem }); len(problems) > 0 {
		return fmt.Errorf("%s found", terminal.Plural(len(problems), "problem"))
	}
	return nil
}

func (d *diagnosis) print(out *terminal.Output, asJSON bool) error {
	if asJSON {
		return terminal.JSON(out, d)
	}
	for _, f := range d.Findings {
		mark := "ok     "
		if f.Problem {
			mark = out.Paint(terminal.Red, "problem")
		} else if f.Fix != "" {
			mark = out.Paint(terminal.Yellow, "note   ")
		}
		if out.Printf("%s  %-11s %s\n", mark, f.Name, terminal.Line(f.Detail)); f.Fix != "" {
			out.Printf("%21s→ %s\n", "", out.Paint(terminal.Cyan, terminal.Line(f.Fix)))
		}
	}
	return nil
}

func (d *diagnosis) checkGoose(ctx context.Context) drive.Version {
	version, err := gooseVersion(ctx)
	switch {
	case err != nil:
		d.advise("goose", "resume and ask will not work: "+err.Error(), `export PATH="FOLDER_OF_GOOSE:$PATH"`)
	case !version.Modern():
		d.advise("goose", version.String()+", which fires no hook at the end of a turn; only the watcher archives one at once", "goose update")
	default:
		d.fine("goose", version.String())
	}
	return version
}

func (d *diagnosis) checkSetup(version drive.Version) error {
	here, hereErr := os.Getwd()
	user, err := bundle.UserTarget(version.Modern())
	if err = cmp.Or(hereErr, err); err != nil {
		return err
	}
	if d.Survey, err = bundle.Look(user, here); err != nil {
		d.problem("config", err.Error(), "$EDITOR "+user.Config)
	}
	// A project's plugin hides the user's.
	if project := user.In(here); project.Plugins != user.Plugins && project.Installed(bundle.BuiltinName) {
		d.checkPlugin(project, "hansard setup goose --scope project")
	} else {
		d.checkPlugin(user, "hansard setup goose")
	}
	for i, found := range [][]string{d.Plugins, d.Extensions, d.Skills, d.Agents} {
		d.fine([]string{"plugins", "extensions", "skills", "agents"}[i], cmp.Or(strings.Join(found, ", "), "none found"))
	}
	return nil
}

// checkRecall says what can reach the model's provider. The extension's flag outranks the setting.
func (d *diagnosis) checkRecall(setting string) {
	if slices.Contains(d.mcpFlags, config.RecallAll) || setting == config.RecallAll && !slices.Contains(d.mcpFlags, config.RecallProject) {
		d.fine("recall", "a session can search every project")
	} else {
		d.fine("recall", "a session can search only its own project")
	}
}

func (d *diagnosis) checkPlugin(target bundle.Target, setup string) {
	args := target.InstalledArgs()
	d.mcpFlags = args[min(1, len(args)):]
	setup = strings.Join(append([]string{setup}, d.mcpFlags...), " ")
	plugin, extension := bundle.BuiltinName, bundle.BuiltinName+"_"+bundle.BuiltinExtension
	switch plan, err := planSetup(target, d.mcpFlags); {
	case !target.Installed(plugin):
		d.problem("plugin", "not installed, so Goose cannot recall earlier sessions", setup)
	case err != nil:
		d.problem("plugin", err.Error(), setup)
	case d.Disabled[plugin] != "":
		d.problem("plugin", "turned off in Goose's settings", "$EDITOR "+d.Disabled[plugin])
	case d.Disabled[extension] != "":
		d.problem("plugin", "its extension is turned off in Goose's settings", setup)
	case len(plan.Changes) > 0:
		d.problem("plugin", "out of date or incomplete: "+plan.Changes[len(plan.Changes)-1].Path, setup)
	case !slices.Contains(d.Extensions, extension):
		d.problem("plugin", "this Goose takes no extension from a project", "hansard setup goose")
	default:
		d.fine("plugin", target.Plugin(plugin))
	}
}

func (d *diagnosis) checkStores(ctx context.Context, a *app) {
	if len(a.followed()) == 0 {
		d.problem("store", "no source is enabled, so nothing is archived", "hansard config sources auto")
		return
	}
	report, err := a.archive.Import(ctx, importer.Options{Sources: a.followed(), DryRun: true})
	if err != nil {
		d.problem("archive", err.Error(), "hansard verify --repair")
		return
	}
	d.checkEachStore(report.Stores)
	if waiting := report.Added + report.Updated; waiting > 0 {
		d.problem("archive", terminal.Plural(waiting, "session")+" not yet archived, or changed since", "hansard import")
	} else {
		d.fine("archive", "current, in "+a.home)
	}
	if len(report.Skipped) > 0 {
		d.advise("archive", terminal.Plural(len(report.Skipped), "session")+" skipped", "hansard import --explain-skips")
	}
	if failure := hook.LastFailure(a.home); failure != "" {
		d.advise("hook", "its latest import failed: "+failure, "hansard hook")
	}
}

func (d *diagnosis) checkEachStore(stores []importer.StoreReport) {
	for _, store := range stores {
		switch {
		case store.Missing:
			d.problem("store", store.Path+": "+store.Error, "unset HANSARD_GOOSE_DIR HANSARD_GOOSE_DB")
		case store.Error != "":
			d.problem("store", store.Path+": "+store.Error, "hansard snapshot restore --to NEW_FOLDER")
		default:
			d.fine("store", store.Path+", "+terminal.Plural(store.Sessions, "session"))
		}
	}
	if len(stores) == 0 {
		d.advise("store", "none found: Goose has not run yet, or keeps its sessions elsewhere", "export HANSARD_GOOSE_DIR=SESSIONS_FOLDER")
	}
}

func (d *diagnosis) checkWatcher(home string) {
	switch status := watcher.ReadStatus(home); {
	case !status.Running && status.Service != "":
		d.problem("watcher", "installed, but not running", "hansard watcher start")
	case !status.Running:
		d.advise("watcher", "not running, so only hooks and `hansard import` feed the archive", "hansard watcher install")
	case len(status.Problems) > 0:
		d.problem("watcher", status.Problems[0].Subject+": "+status.Problems[0].Message, "hansard watcher status")
	default:
		d.fine("watcher", fmt.Sprintf("running as process %d", status.PID))
	}
}

// checkRemotes goes by the last syncs, since only sync uses the network.
func (d *diagnosis) checkRemotes(home string) {
	remotes, err := remote.List(home)
	if err != nil {
		d.problem("remote", err.Error(), "hansard remote list")
	}
	for _, r := range remotes {
		switch status := r.Status(); {
		case status.Fault != "":
			d.problem("remote", r.Name+": "+status.Fault, "hansard sync "+r.Name)
		case status.SyncedAt.IsZero():
			d.advise("remote", r.Name+" has never been synced", "hansard sync "+r.Name)
		default:
			d.fine("remote", r.Name+" was synced "+terminal.Time(status.SyncedAt))
		}
	}
}
