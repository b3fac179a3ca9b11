#include "repair/foreign_keys.h"

#include <access/genam.h>
#include <access/table.h>
#include <catalog/pg_constraint.h>
#include <commands/trigger.h>
#include <utils/builtins.h>

#include "guard.h"

/* A partition's copy of a key is covered by the key itself. One that is NOT VALID isn't checked by
 * a restore. */
static List* keys_that_refer_to(const List* tables) {
  List* keys = NIL;
  Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
  SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
  for (HeapTuple row = NULL; (row = systable_getnext(scan)) != NULL;) {
    const FormData_pg_constraint* key = (Form_pg_constraint)GETSTRUCT(row);
    if (key->contype == CONSTRAINT_FOREIGN && key->convalidated && !OidIsValid(key->conparentid) &&
        list_member_oid(tables, key->confrelid)) {
      keys = lappend(keys, heap_copytuple(row));
    }
  }
  systable_endscan(scan);
  table_close(catalog, AccessShareLock);
  return keys;
}

/* As ALTER TABLE does, which also hands the server's check a trigger that is made up. */
static void validate(void* argument) {
  FormData_pg_constraint* key = argument;
  Relation referring = table_open(key->conrelid, AccessShareLock);
  Relation referred = table_open(key->confrelid, AccessShareLock);
  Trigger trigger = {
      .tgname = NameStr(key->conname), .tgconstrrelid = key->confrelid, .tgconstraint = key->oid};
  if (!RI_Initial_Check(&trigger, referring, referred)) elog(ERROR, "permission denied");
  table_close(referred, AccessShareLock);
  table_close(referring, AccessShareLock);
}

void warn_of_dangling_keys(const List* tables) {
  const List* keys = keys_that_refer_to(tables);
  ListCell* each = NULL;
  foreach (each, keys) {
    FormData_pg_constraint* key = (Form_pg_constraint)GETSTRUCT((HeapTuple)lfirst(each));
    const ErrorData* error = run_and_roll_back(validate, key, GetUserId());
    if (error == NULL) continue;
    const char* name = NameStr(key->conname);
    const char* table =
        DatumGetCString(DirectFunctionCall1(regclassout, ObjectIdGetDatum(key->conrelid)));
    if (error->sqlerrcode == ERRCODE_FOREIGN_KEY_VIOLATION) {
      ereport(WARNING, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
              errmsg("foreign key \"%s\" of %s refers to lost rows", name, table),
              errdetail("%s", error->detail),
              errhint("A restore fails to add this key until you put those rows back, or change "
                      "the rows that refer to them."));
    } else {
      ereport(WARNING,
              errmsg("could not check foreign key \"%s\" of %s: %s", name, table, error->message));
    }
  }
}
