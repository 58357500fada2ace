import { useMutation } from "@tanstack/react-query";
import {
  Activity,
  Database,
  House,
  LogOut,
  NotebookText,
  Plus,
  SquareTerminal,
  Table2,
  UserRound,
  Users,
} from "lucide-react";
import { Link, useLocation } from "wouter";
import { endSessions } from "../api/cellSessions";
import { OWN, send } from "../api/client";
import { Button } from "../ui/Button";
import { common } from "../ui/words";
import logo from "./logo.svg";
import { useSession } from "./session";
import { Switches } from "./Switches";
import { t } from "./words";

export function Sidebar() {
  const [path] = useLocation();
  const session = useSession();
  const signOut = useMutation({
    mutationFn: async () => {
      await endSessions();
      await send("DELETE", `${OWN}/session`);
    },
    onSuccess: () => location.reload(),
  });
  const sections = [
    { href: "/", label: common.home, icon: House, paths: /^\/($|jobs)/ },
    { href: "/runs", label: common.runs, icon: Activity, paths: /^\/runs/ },
    { href: "/sql", label: common.sqlEditor, icon: SquareTerminal, paths: /^\/sql/ },
    { href: "/tables", label: common.tables, icon: Table2, paths: /^\/tables/ },
    { href: "/workspace", label: common.notebooks, icon: NotebookText, paths: /^\/(workspace|notebook)/ },
    { href: "/catalog", label: common.catalog, icon: Database, paths: /^\/catalog/ },
    { href: "/team", label: common.team, icon: Users, paths: /^\/team/ },
  ];
  return (
    <nav className="sidebar" aria-label={t.sections}>
      <div className="brand">
        <img src={logo} alt="" />
        Rowcall
      </div>
      <div className="sections">
        {sections.map((section) => (
          <Link
            key={section.href}
            href={section.href}
            className="section"
            aria-current={section.paths.test(path) ? "page" : undefined}
          >
            <section.icon aria-hidden />
            {section.label}
          </Link>
        ))}
        {session.read_only ? (
          <p className="sidebar-extra muted">{t.readOnly}</p>
        ) : (
          <Link href="/jobs/new" className="sidebar-extra button plain">
            <Plus aria-hidden />
            {common.newJob}
          </Link>
        )}
      </div>
      <p className="signed-in" title={session.user_name}>
        <UserRound aria-hidden className="muted" />
        <span className="unseen">{t.signedInAs} </span>
        <span className="clip">{session.user_name}</span>
      </p>
      <div className="row sidebar-foot">
        <Switches />
        <Button look="quiet" icon={LogOut} label={t.signOut} onClick={() => signOut.mutate()} />
      </div>
    </nav>
  );
}
