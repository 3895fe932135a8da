package fakegithub

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

func (r *run) apiURL() string { return fmt.Sprint(r.repo.apiURL(), "/check-runs/", r.id) }

func (r *run) json() object {
	s, app := r.repo.s, "other-ci"
	if r.isJob() {
		app = "github-actions"
	}
	page := fmt.Sprint(r.repo.webURL(), "/runs/", r.id)
	written := object{
		"id": r.id, "node_id": fmt.Sprint("CR_", r.id), "name": r.Name, "head_sha": r.commit, "external_id": "",
		"status": "completed", "conclusion": r.State, "started_at": stamp(r.at), "completed_at": stamp(r.at),
		"url": r.apiURL(), "html_url": page, "details_url": page, "check_suite": object{"id": r.suite.id}, "pull_requests": []object{},
		"output": object{
			"title": orNull(r.Summary), "summary": orNull(r.Summary), "text": nil,
			"annotations_count": len(r.Annotations), "annotations_url": r.apiURL() + "/annotations",
		},
		"app": with(links(s.URL+"/apps/"+app, "external html"), all(founded, "created_at updated_at"), object{
			"id": len(app), "node_id": "A_" + app, "slug": app, "name": app, "description": nil, "owner": s.userJSON(Owner),
			"permissions": object{}, "events": []string{},
		}),
	}
	if r.State == Pending {
		with(written, object{"status": "in_progress", "conclusion": nil, "completed_at": nil})
	}
	return written
}

func onRun(parameter string, answer func(*call, *run) reply) func(*call) reply {
	return func(c *call) reply {
		if i := slices.IndexFunc(c.repo.runs, func(r *run) bool { return r.id == c.number(parameter) }); i >= 0 {
			return answer(c, c.repo.runs[i])
		}
		return notFound()
	}
}

func listRuns(c *call) reply {
	runs := latest(c.repo.runs, c.r.PathValue("ref"))
	return ok(object{"total_count": len(runs), "check_runs": each(page(c, runs), (*run).json)})
}

func getRun(_ *call, r *run) reply { return ok(r.json()) }

func listAnnotations(c *call, r *run) reply {
	return ok(each(page(c, slices.Sorted(maps.Keys(r.Annotations))), func(path string) object {
		return with(all(nil, "start_column end_column title raw_details"), object{
			"path": path, "start_line": 1, "end_line": 1, "annotation_level": "failure", "message": r.Annotations[path],
			"blob_href": r.repo.webURL() + "/blob/" + r.commit + "/" + path,
		})
	}))
}

// getStatuses says pending of a commit that has none, as GitHub does.
func getStatuses(c *call) reply {
	commit := c.r.PathValue("ref")
	statuses, state := latest(c.repo.statuses, commit), Passed
	if len(statuses) == 0 || slices.ContainsFunc(statuses, func(r *run) bool { return r.State == Pending }) {
		state = Pending
	}
	if slices.ContainsFunc(statuses, func(r *run) bool { return r.State != Pending && r.State != Passed }) {
		state = Failed
	}
	url := c.repo.apiURL() + "/commits/" + commit
	return ok(object{
		"state": state, "sha": commit, "total_count": len(statuses), "repository": c.repo.minimalJSON(), "commit_url": url, "url": url + "/status",
		"statuses": each(page(c, statuses), func(r *run) object {
			return object{
				"id": r.id, "node_id": fmt.Sprint("SC_", r.id), "context": r.Name, "state": r.State, "description": orNull(r.Summary),
				"target_url": fmt.Sprint("https://ci.example.com/", r.id), "avatar_url": nil, "url": url, "created_at": stamp(r.at), "updated_at": stamp(r.at),
			}
		}),
	})
}

func listWorkflowRuns(c *call) reply {
	suites := slices.DeleteFunc(slices.Clone(c.repo.suites), func(s *suite) bool { return c.query("head_sha", s.commit) != s.commit })
	slices.Reverse(suites)
	return ok(object{"total_count": len(suites), "workflow_runs": each(page(c, suites), func(s *suite) object {
		url := fmt.Sprint(c.repo.apiURL(), "/actions/runs/", s.id)
		workflow := slices.IndexFunc(c.repo.suites, func(first *suite) bool { return first.workflow == s.workflow }) + 1
		return with(links(url, "html jobs logs check_suite cancel rerun artifacts workflow"), all(founded, "created_at updated_at"),
			all(nil, "head_branch head_commit pull_requests"), s.state.json(), all(c.repo.minimalJSON(), "repository head_repository"), object{
				"id": s.id, "node_id": fmt.Sprint("WFR_", s.id), "check_suite_id": s.id, "workflow_id": workflow, "name": s.workflow, "url": url,
				"event": "pull_request", "head_sha": s.commit, "run_number": 1, "display_title": s.workflow, "path": ".github/workflows/ci.yml",
			})
	})})
}

func (s State) json() object {
	if s == Pending {
		return object{"status": "in_progress", "conclusion": nil}
	}
	return object{"status": "completed", "conclusion": s}
}

// listJobs gives each job its check run's ID, as GitHub does.
func listJobs(c *call) reply {
	jobs := slices.DeleteFunc(slices.Clone(c.repo.runs), func(r *run) bool { return r.suite.id != c.number("run_id") })
	return ok(object{"total_count": len(jobs), "jobs": each(page(c, jobs), func(r *run) object {
		url := fmt.Sprint(c.repo.apiURL(), "/actions/jobs/", r.id)
		return with(links(url, "html run check_run"), r.State.json(), all(stamp(r.at), "created_at started_at"),
			all(nil, "completed_at head_branch runner_id runner_name runner_group_id runner_group_name"), object{
				"id": r.id, "node_id": fmt.Sprint("CR_", r.id), "run_id": r.suite.id, "name": r.Name, "workflow_name": r.suite.workflow,
				"head_sha": r.commit, "url": url, "labels": []string{},
			})
	})})
}

func getLog(c *call, r *run) reply {
	switch {
	case c.user == "":
		return failure(http.StatusForbidden, "Must have admin rights to Repository.")
	case !r.isJob() || r.State == Pending:
		return notFound()
	}
	c.header.Set("Location", fmt.Sprintf("%s/%d?signature=made-up", c.s.storage, r.id))
	return reply{status: http.StatusFound}
}

// serveLog is the storage that a job's log is in, with the mark and the times that Actions adds.
func (s *Server) serveLog(w http.ResponseWriter, request *http.Request) {
	if request.Header.Get("Authorization") != "" {
		s.t.Errorf("fakegithub: a token followed a redirect to another host")
	}
	var log strings.Builder
	unlock := s.look()
	for _, repo := range s.repos {
		for _, r := range repo.runs {
			if request.URL.Path == fmt.Sprint("/", r.id) {
				log.WriteString("\ufeff")
				at := r.at.UTC().Format("2006-01-02T15:04:05.0000000Z ")
				for line := range strings.Lines(r.Log) {
					log.WriteString(at + line)
				}
			}
		}
	}
	unlock()
	_, _ = fmt.Fprint(w, log.String())
}
