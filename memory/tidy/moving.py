"""Renaming a space, or merging it into another. Its old name goes on leading to it."""

from dataclasses import dataclass

from django.db import IntegrityError
from django.db.models import Q
from django.utils import timezone

from memory import access, spaces
from memory.access import Grant
from memory.audit import audited
from memory.db import writing
from memory.errors import Conflict, Invalid, NotFound, TooLarge
from memory.exchange import moving as folders
from memory.models import (
    Act,
    DefinedProfile,
    Erasure,
    ForgetRequest,
    FormerName,
    Member,
    Memory,
    Mirror,
    Purge,
    Space,
    Token,
)
from memory.predicates.scope import covers, prefixes_of, under
from memory.predicates.tidying import MERGED_MEMORIES
from memory.predicates.validation import checked_space_name
from memory.recall import defined_profiles
from memory.recall.defined_profiles import for_space
from memory.receipts import moving as receipts
from memory.sample.mark import sample_space
from memory.spaces import SpaceSettings
from memory.tidy import bulk, merging
from memory.wording import counted


@dataclass(frozen=True)
class Move:
    source: Space
    name: str
    # The space that has this name already, which makes it a merge.
    target: Space | None


def plan(grant: Grant, source: Space, name: str) -> Move:
    """A name decides who may use a space and which settings it has, so this is for admins of every space."""
    access.require_admin(grant)
    access.require_configure(grant)
    if checked_space_name(name, "to") == source.name:
        raise Invalid("to", "is the name that it has")
    if (current := spaces.current_name(name)) not in (name, source.name):
        raise Invalid("to", f"is an old name of {current!r}")
    move = Move(source, name, Space.objects.filter(name=name).first())
    _refuse_obstacles(move)
    return move


def consequences(move: Move) -> list[str]:
    """What the operator should know first, in sentences."""
    source, target, name = move.source, move.target, move.name
    lines = [f"Agents that use {source.name} go on working, if their token also covers {name}."]
    if losing := _holders(source.name, but_not=name):
        lines.append(f"Access ends, under either name, for {losing}.")
    if gaining := _holders(name, but_not=source.name):
        lines.append(f"What {source.name} holds opens to {gaining}.")
    before, after = spaces.settings_of(source.name), _settings_after(move)
    if before.message_days != after.message_days:
        days = after.message_days
        lines.append(
            f"Messages older than {counted(days, 'day')} are erased." if days else "Messages are kept."
        )
    if before.daily_ceiling != after.daily_ceiling:
        lines.append(f"The daily ceiling becomes {after.daily_ceiling:,} bytes.")
    if before.quotes != after.quotes:
        lines.append(f"New messages become {'' if after.quotes else 'no '}quotes.")
    default = next((row.name for row in _profiles_after(move) if row.is_default), for_space(name).name)
    if default != for_space(source.name).name:
        lines.append(f"Recalls that name no profile get “{default}”, not “{for_space(source.name).name}”.")
    if target is None:
        return lines
    if slots := len(merging.shared_slots(source, target)):
        lines.append(f"Both have {counted(slots, 'slot')}. The value that was said later stays current.")
    if shared := len(merging.shared_conversations(source, target)):
        lines.append(
            f"Both have {counted(shared, 'conversation')} of the same name. "
            f"Those of {source.name} get “merged” and a number after theirs."
        )
    if mirrors := Mirror.objects.filter(space_name=source.name).count():
        lines.append(f"{counted(mirrors, 'mirror')} of {source.name} will show all of {name}.")
    if Erasure.objects.filter(space=target).exists():
        lines.append(f"What {source.name} holds comes along, also if the same words were erased from {name}.")
    return [*lines, "A merge cannot be undone."]


def require_kind(move: Move, *, merge: bool) -> None:
    """`merge` is what the operator agreed to: a space that has appeared since must not turn a renaming into one."""
    if merge and not move.target:
        raise Invalid("to", f"there is no space {move.name!r} to merge into")
    if move.target and not merge:
        raise Invalid("to", f"there is a space {move.name!r} already. Merge into it, or choose another name")


def carry_out(grant: Grant, source: Space, name: str, *, merge: bool) -> Space:
    move = plan(grant, source, name)
    require_kind(move, merge=merge)
    if _settings_after(move).message_days not in (0, spaces.settings_of(source.name).message_days):
        access.require_erase(grant)
    for earlier, _ in merging.shared_slots(source, move.target) if move.target else ():
        bulk.open_index(earlier.space_id)
    what = f"space {source.id} {'merged into it' if merge else 'renamed to this'}"
    with audited(grant, Act.SETTING, name, what):
        try:
            with writing():
                moved = _under_locks(move)
        except IntegrityError:
            raise Conflict(f"{name!r} was written to meanwhile. Nothing changed, so try again.") from None
    follow_with_receipts(moved.id, moved.name)
    return moved


def release(grant: Grant, space: Space, name: str) -> None:
    """Drop an old name. The next write to it makes a new space."""
    access.require_admin(grant)
    with audited(grant, Act.SETTING, space.name, "an old name dropped"):
        if name not in spaces.former_names(space):
            raise NotFound(f"{name!r} is no old name of {space.name!r}.")
        follow_with_receipts(space.id, space.name)
        spaces.release_names(Q(name=name))


def follow_with_receipts(space_id: int, name: str) -> list[str]:
    """Returns the old names. Receipts are not in a move's commit, so each purge does this again before it looks."""
    taken = Space.objects.values("name")  # An erased space's old names are free at once.
    olds = list(FormerName.objects.filter(space_id=space_id))
    free = set(FormerName.objects.filter(space_id=space_id).exclude(name__in=taken))
    for old in olds:
        if old.merged_id:
            receipts.move_uses(old.merged_id, space_id)
        if old in free:
            receipts.rename(old.name, name)
    return [old.name for old in free]


def before_purge(erased: Purge) -> list[str]:
    """Also for the purge of a space that a merge has emptied, which would take its memories' uses along."""
    for old in FormerName.objects.filter(merged_id=erased.space_id).select_related("space"):
        receipts.move_uses(erased.space_id, old.space_id)
        if not old.space.erased:
            receipts.rename(old.name, old.space.name)
    return follow_with_receipts(erased.space_id, erased.space_name)


def purge_subtree(erased: Purge) -> None:
    """A name under an erased prefix often names a person, wherever it leads now."""
    named = under(erased.space_name)
    for old in FormerName.objects.filter(named, space__erased=False).select_related("space"):
        follow_with_receipts(old.space_id, old.space.name)
    spaces.release_names(named)


def _under_locks(move: Move) -> Space:
    source, target = move.source, move.target
    # In the order of their ids, so that two merges cannot wait for each other.
    for space in sorted(filter(None, (source, target)), key=lambda space: space.id):
        if spaces.lock(space.id).name != space.name:
            raise Conflict(f"{space.name!r} was renamed meanwhile.")
    _refuse_obstacles(move)
    for profile in _profiles_after(move):
        defined_profiles.save(profile)
    if target:
        merging.merge(source, target)
        spaces.leave_name(source, target)
    else:
        spaces.rename(source, move.name)
    folders.follow(source.name, move.name)
    return Space.objects.get(name=move.name)


def _refuse_obstacles(move: Move) -> None:
    source, target = move.source, move.target
    both = [space for space in (source, target) if space]
    if sample_space() in both:
        raise Conflict("The sample cannot be renamed or merged: removing it must take nothing else along.")
    names = (source.name, move.name)
    above = Q(subtree=True, space_name__in=[prefix for name in names for prefix in prefixes_of(name)])
    left_behind = Q(
        space_id__in=FormerName.objects.filter(name=move.name, space__erased=True).values("space")
    )
    if Purge.objects.filter(Q(space_name__in=names) | above | left_behind, cleared=False).exists():
        raise Conflict("An erasure there is still being purged. Try again in a moment.")
    if target is None:
        return
    if ForgetRequest.objects.filter(space__in=both).exists():
        raise Conflict("Decide the requests to forget first, or they would reach the other space's memories.")
    if path := merging.clashing_file(source, target):
        raise Conflict(f"Both spaces have the memory tool's {path!r}. Rename or delete one of the two first.")
    if Memory.objects.filter(space=source).count() > MERGED_MEMORIES:
        raise TooLarge(
            f"A merge moves at most {MERGED_MEMORIES:,} memories. Merge the smaller space instead."
        )


def _settings_after(move: Move) -> SpaceSettings:
    if move.target:
        return spaces.settings_of(move.name)
    return spaces.settings_if_renamed(move.source.name, move.name)


def _profiles_after(move: Move) -> list[DefinedProfile]:
    """A default is not carried to where it would change what other spaces get."""
    others = Space.objects.filter(under(move.name)).exclude(id=move.source.id)
    return defined_profiles.carried(move.source.name, move.name, with_default=not others.exists())


def _holders(name: str, *, but_not: str) -> str:
    """The tokens and users that cover one name and not the other."""
    prefixes = [prefix for prefix in prefixes_of(name) if not covers(prefix, but_not)]
    tokens = Token.objects.filter(prefix__in=prefixes).exclude(expires_at__lte=timezone.now())
    names = [f"the token “{token.name}”" for token in tokens.order_by("name")]
    members = Member.objects.filter(prefix__in=prefixes).select_related("user")
    return ", ".join(names + [f"the user {member.user.username}" for member in members])
