package checklist

import (
	"slices"
	"strings"
	"unicode"
)

// This file has the words that structure alone cannot replace. Where they decide that something is left out, a warning
// says so.

// vocabulary is a list of phrases. One that ends in * is a stem, and one that starts with = must be all of a clause.
type vocabulary struct {
	has   map[string]bool
	stems []string
}

func phrases(list string) vocabulary {
	v := vocabulary{has: map[string]bool{}}
	for phrase := range strings.SplitSeq(list, ",") {
		if phrase, isStem := strings.CutSuffix(strings.TrimSpace(phrase), "*"); isStem {
			v.stems = append(v.stems, phrase)
		} else {
			v.has[phrase] = true
		}
	}
	return v
}

const choices = `option, alternative, approach, opción, opção, вариант, 方案, 옵션`

var (
	// stepWords count pieces of work, as in "Phase 2".
	stepWords = phrases(`phase, step, task, stage, milestone, session, sprint, iteration, wave, batch, slice, chunk,
		commit, pr, m, fix, change, workstream, track, week, epic, faz, fase, etapa, paso, passo, tarea, tarefa, hito,
		étape, tâche, schritt, aufgabe, stap, faza, etap, krok, steg, adım, aşama, tahap, langkah, bước, giai đoạn,
		этап, шаг, фаза, задача, крок, етап, 阶段, 階段, 步骤, 步驟, 步, 任务, 任務, フェーズ, ステップ, タスク, 段階,
		단계, 작업`)
	// sortingWords number something else than work.
	sortingWords = phrases(`p, v, q, version, release, tier, level, example, pattern, scenario, case, test, risk,
		question, decision, appendix, figure, table, rule, principle, requirement, layer, flow, пример, 示例,
		场景, ` + choices)
	chapterWords  = phrases(`section, chapter, page, slide, screen`)
	priorityWords = phrases(`priorit*, priorid*, priorytet*, приоритет*, 优先*, 優先*, 우선*`)
	finishedWords = phrases(`=done, =completed, =recently completed, =completed tasks, =completed items,
		=completed phases, =completed features, =completed work, =complete, =shipped, =finished, =fixed, =resolved,
		=in progress, =erledigt, =terminé, =completado, =tareas completadas, =concluído, =hecho, =готово, =выполнено,
		=已完成, =完成, =完了, =완료`)
	openWords = phrases(`=pending, =urgent, =now, =next, =up next, next up, =remaining, =open, =in progress, =bugs, =todo,
		=to do, =tasks, open issues, open items, follow ups, not started, what remains, s left, still to do,
		remaining work, remaining tasks, outstanding, planned features, action items, =todos, =to dos, =pendiente,
		=pendientes, =pendente, =pendências, =à faire, =offen, =осталось, 待办*, 待完成*, 待實作*, 未完成*, 残タスク*,
		남은*, 할 일*`)
	// nextWords make an afterthought of a list of steps.
	nextWords = phrases(`next, próximos, siguientes, prochaines, nächste, следующие, 下一步*, 次の*, 다음*`)
	// listNames are the names and titles of files that are lists of work.
	listNames = phrases(`=todo, =todos, =to do, =to dos, =todo list, =to do list, =tasks, =task list, =backlog`)
	// statusWords head the column in which a table tells its progress.
	statusWords = phrases(`status, state, =progress, =done, estado, stato, statut, статус, 状态*, 狀態*, 状態*, 상태*`)
	// textWords head the column in which a table says what is to be done.
	textWords = phrases(`=task, =description, =item, =action, =title, =name`)
	// workWords head the part of a document that says what to do.
	workWords = phrases(`implement*, implément*, changes, steps, tasks, subtasks, todo*, to do, to dos, plan, phases,
		fixes, work, execution, approach, solution, files to, modifications, breakdown, roadmap, milestones, stages,
		waves, этапы, etapas, fases, build order, build sequence, etapes, taches, pasos, passos, tareas, tarefas,
		cambios, mudanças, alterações, plano, étapes, tâches, schritte, aufgaben, umsetzung, adımlar*, änderungen,
		шаги, кроки, задачи, план, реализац*, реалізац*, 修正*, изменения, 实现*, 实施*, 實作*, 改动*, 修改*, 变更*,
		步骤*, 步驟*, 任務*, 任务*, 计划*, 実装*, 変更*, 手順*, タスク*, 구현*, 변경*, 수정*, 작업*, 계획*`)
	// pastWords make a report of such a heading, as in "Changes made".
	pastWords = phrases(`made, applied, results`)
	// scheduleWords head an order for work that is described elsewhere.
	scheduleWords = phrases(`order, priorit*, timeline, schedule, sequence, sequencing`)
	// listWords head a document's one list of work.
	listWords = phrases(`=work, =tasks, =steps, =to dos, =implementation steps, =implementation tasks, =task list`)
	// stepListWords are those of workWords under which a numbered list is the work itself, and not an account of it.
	stepListWords = phrases(`steps, tasks, =plan, =changes, =implementation, implementation plan, proposed changes,
		execution plan, action plan, work plan, milestones, =roadmap, этапы, etapas, fases, кроки, order, breakdown,
		phases, sequence, 顺序*, langkah, pasos, passos, tareas, tarefas, étapes, tâches, schritte, aufgaben, adımlar*,
		шаги, задачи, 步骤*, 步驟*, 任務*, 任务*, 手順*, タスク*, 작업*`)
	// orderWords start a heading that asks for a change, where a topic only names one.
	orderWords = phrases(`add, build, configure, convert, create, define, delete, emit, extend, extract, fix, implement,
		improve, install, integrate, introduce, make, migrate, modify, move, optimize, refactor, remove, rename, replace,
		rewrite, split, update, upgrade, wire, write`)
	// conditionWords keep a sentence from saying that something is finished.
	conditionWords = phrases(`after, once, when, until, before, if, requires, depends, must, should, will, can, be, not,
		each, every, how, to, by`)
	articles = phrases(`the, a, an`)
	// flowWords head steps that something goes through as it runs, and not steps of the work.
	flowWords = phrases(`flow, workflow, how it works, usage, walkthrough, lifecycle, reproduce, reproduction,
		quick start, algorithm, cheat sheet`)
	// trialWords head lists of things to try once the work is done.
	trialWords = phrases(`test, tests, testing, checklist, qa, verification, pruebas, testes, 测试*, 測試*,
		テスト*, 테스트*`)
	// testWords head tests that may have to be written.
	testWords = phrases(`=tests, =new tests, =unit tests`)
	// choiceWords count ways of which only one is to be taken.
	choiceWords = phrases(choices)
	// essayWords head the parts of a document that only explain.
	essayWords = phrases(`overview, introduction, background, context, summary, goal*, architecture, problem, scope,
		risks, requirements, findings, sources, references, recommendations, notes, order, edge cases, do not,
		decisions, purpose, conventions, rules, guidelines, rollback, current state, limitations, =背景, =目标, =概述,
		=概要, =개요, =목표`)
	// adviceWords head the parts that say how to go about the work, or go over it again.
	adviceWords = phrases(`objective*, file, files, project structure, dependencies, constraints, principle*,
		approach, strategy, rationale, alternatives, options, considerations, tradeoffs, trade offs,
		questions, review, related, log, changelog, history, legend, contents, how to, estimate*, sequence, sequencing,
		=design, root cause*, info, post completion, 顺序*, 风险*, 文件*, 原则*, 现状*, 状态*`)
	laterWords = phrases(`future, =later, =long term, for later, later phases, later work, later features, someday,
		long term vision, icebox, post mvp, post launch, after mvp, out of scope, not in scope, non goals,
		wishlist, wish list, ideas, much later, deferred, postponed, maybe, won t, wontfix, stretch goals,
		=stretch, not doing, =cancelled, =canceled, =skipped, =dropped, =abandoned, =rejected,
		parking lot, not planned, potential enhancements, possible improvements, futur, futuro*, futura*,
		futures, más adelante, fuera de alcance, fora do escopo, plus tard, später, zukunft, zukünftige*, будущ*,
		потом, позже, =идеи, 未来*, 未來*, 将来*, 后续*, 後續*, 以后*, 今後*, 향후*, 추후*, 나중*`)
	// optionalWords head a list for later, unless they follow the name of a priority.
	optionalWords = phrases(`nice to have*`)
	criteriaWords = phrases(`criteria, criterion, =acceptance, acceptance checklist, success metrics,
		métricas de éxito, definition of done, =dod, done when, =verification, =verify, =validation,
		verification checklist, verification plan, verification steps, manual verification, automated verification,
		final verification, validation checklist, review checklist, testing checklist, test checklist, qa results,
		open questions, design questions, criterios, critérios, critères, criteri, =verificación, =verificação,
		=vérification, akzeptanzkriterien, erfolgskriterien, abnahmekriterien, =verifizierung, критерии, =проверка,
		验收*, 驗收*, 成功标准*, 完成标准*, =验证, =驗證, 验证清单*, 完了条件*, 受け入れ*, 成功基準*, =検証, 検証手順*,
		検証方法*, 検証計画*, 验证方式*, 验证方法*, 验证步骤*, 검증 방법*, 검증 계획*, 완료 조건*, 완료 기준*,
		성공 기준*, =검증`)
	legendWords = phrases(`=legend, status legend, =leyenda, =légende, =legenda, =图例, =凡例, =범례`)
	// placeholders are all that a checkbox says in a list that is still empty.
	placeholders = phrases(`tbd, none, none yet`)
	// remarkWords head lists that are work in a plain list, and are not beside a series of steps.
	remarkWords = phrases(`checklist, prerequisites, preconditions, notes, backlog, test plan, risks, rollback,
		status, progress, 状态*`)
)

// maxClauseWords is how long a clause may be for one of its phrases to be its subject.
const maxClauseWords = 4

// clauses splits a title at its punctuation, into lower-case words with one space between them.
func clauses(title string) (found []string) {
	isBreak := func(r rune) bool {
		return strings.ContainsRune(":：()（）[]—–/&,、|与及", r)
	}
	for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(strings.ToLower(title), " - ", ":"), isBreak) {
		words := strings.FieldsFunc(clause, func(r rune) bool { return !unicode.IsLetter(r) })
		if len(words) > 0 && len(words) <= maxClauseWords {
			found = append(found, strings.Join(words, " "))
		}
	}
	return found
}

// firstClause gives "" for a title that has none.
func firstClause(title string) string {
	if all := clauses(title); len(all) > 0 {
		return all[0]
	}
	return ""
}

// isSubjectOf reports whether some clause of a title is about one of the phrases.
func (v vocabulary) isSubjectOf(title string) bool {
	return slices.ContainsFunc(clauses(title), func(clause string) bool {
		for rest := clause; rest != ""; _, rest, _ = strings.Cut(rest, " ") {
			for end := len(rest); end > 0; end = strings.LastIndexByte(rest[:end], ' ') {
				if v.has[rest[:end]] {
					return true
				}
			}
		}
		isIn := func(stem string) bool { return strings.Contains(clause, stem) }
		return v.has["="+clause] || slices.ContainsFunc(v.stems, isIn)
	})
}

// isAllOf reports whether a text is one of the phrases and no more.
func (v vocabulary) isAllOf(text string) bool {
	text = strings.ToLower(strings.Trim(text, decoration+"()."))
	return v.has[text] || v.has["="+text]
}

func isAboutAny(title string, kinds ...vocabulary) bool {
	return slices.ContainsFunc(kinds, func(words vocabulary) bool { return words.isSubjectOf(title) })
}

// explains reports whether a title heads something else than work.
func explains(title string) bool {
	return isAboutAny(title, essayWords, adviceWords, flowWords, trialWords, remarkWords, pastWords)
}

// givesOrder reports whether a heading or an item starts with a verb that asks for a change.
func givesOrder(text string) bool {
	verb, _, _ := strings.Cut(strings.TrimLeft(bareTitle(text), digits+separators), " ")
	return orderWords.has[strings.ToLower(verb)]
}

// asksForChange tells a heading such as "Add the export" from one such as "Build & deployment".
func asksForChange(title string) bool {
	words := strings.Fields(bareTitle(title))
	return len(words) > 2 && givesOrder(title) && words[1] != "&" && words[1] != "and"
}

// aside says why a list is not work. It is empty for one that is.
type aside string

const (
	later    aside = "for later"
	criteria aside = "a list of criteria"
	remarks  aside = "no part of the tasks"
	legend   aside = "a legend"
	repeated aside = "a summary of a task"
)

// asideOf goes by the words of a heading, or of a line that stands for one.
func asideOf(title string, n ordinal) aside {
	countsWork := n.word != "" && !sortingWords.has[n.word] && !criteriaWords.isSubjectOf(n.word)
	if countsWork && criteriaWords.isSubjectOf(title) {
		return "" // A step may well be to verify the others.
	}
	isPriority := n.word == "p" || priorityWords.isSubjectOf(firstClause(title))
	saysLater := laterWords.isSubjectOf(title) || optionalWords.isSubjectOf(title) && !isPriority
	switch {
	case saysLater && !strings.ContainsAny(title, "`<"):
		return later
	case criteriaWords.isSubjectOf(title):
		return criteria
	case legendWords.isSubjectOf(title) && n.number == "":
		return legend
	}
	return ""
}
